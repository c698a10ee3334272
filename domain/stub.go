package domain

// CustomerID is the id that the team chose for a customer.
type CustomerID string

// Response is an answer as its caller will see it. The domain never looks inside.
type Response struct {
	Status int
	Body   []byte
}
