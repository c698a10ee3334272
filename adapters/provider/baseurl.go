package provider

import (
	"errors"
	"net"
	"net/url"
	"strings"
)

// BaseURL checks the address of a provider's API and returns it without a final slash.
// Credentials travel to it, so it must be https, or http on loopback.
func BaseURL(setting string) (string, error) {
	setting = strings.TrimSpace(setting)
	base, err := url.Parse(setting)
	switch {
	case err != nil || base.Hostname() == "":
		return "", errors.New("the base URL must look like https://api.example.com")
	case base.User != nil || strings.ContainsAny(setting, "?#"):
		return "", errors.New("the base URL must have no user, query or fragment")
	case base.Scheme == "https", base.Scheme == "http" && Loopback(base.Hostname()):
		return strings.TrimRight(base.String(), "/"), nil
	}
	return "", errors.New("the base URL must be https, or http on loopback")
}

// Loopback reports whether a host is this machine.
func Loopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// Endpoint checks one of the team's own URLs, which unlike a base URL may have a query.
func Endpoint(setting string) error {
	address, _, _ := strings.Cut(setting, "?")
	if _, err := BaseURL(address); err != nil {
		return errors.New("the URL must be https, or http on loopback, with no user or fragment")
	}
	return nil
}
