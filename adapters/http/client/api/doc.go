// Package api has a type and a method for everything in openapi.yaml, from which it is generated.
// It retries nothing and saves no key: send money through the package above it.
package api

//go:generate go tool -modfile=../../../../tools/go.mod oapi-codegen -config codegen.yaml ../../openapi.yaml
