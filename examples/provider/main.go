// Sendonce with one more provider.
package main

import (
	"example.com/sendonce-acme/acme"

	"github.com/sendonce/sendonce/cmd/wiring"
)

func main() { wiring.Main(wiring.WithProvider("acme", &acme.Settings{})) }
