module example.com/sendonce-acme

go 1.26.0

require github.com/sendonce/sendonce v0.0.0

require (
	github.com/bojanz/currency v1.5.1 // indirect
	github.com/cockroachdb/apd/v3 v3.2.3 // indirect
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/google/uuid v1.6.0 // indirect
)

replace github.com/sendonce/sendonce => ../..
