package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/sendonce/sendonce/adapters/http/client"
	"github.com/sendonce/sendonce/adapters/http/client/api"
)

// standIn returns a client of a server that gives one answer, so that the examples need no installation.
func standIn(status int, body string) (_ *client.Client, stop func()) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}))
	dir := must(os.MkdirTemp("", "sends"))
	c := must(client.New(client.Config{URL: server.URL, Credential: client.Bearer("so_..."), Store: must(client.NewFileStore(dir))}))
	return c, func() { server.Close(); _ = os.RemoveAll(dir) }
}

const pending = `{"id":"0b9f6c1e-52d4-8a37-9c60-7e1d3f5a2b48","status":"pending"}`

func Example() {
	ctx := context.Background()
	sendonce, stop := standIn(http.StatusAccepted, pending)
	defer stop()

	// The user taps Send.
	send, err := sendonce.Confirm(ctx, "alice", api.SendRequest{RecipientID: "r1", AmountMinor: 2500, Currency: "USD"})
	if err != nil {
		log.Print(err)
		return
	}
	transfer, err := sendonce.Send(ctx, send)
	switch refusal, refused := errors.AsType[*client.RefusedError](err); {
	case err == nil:
		fmt.Println("sent:", transfer.Status)
	case refused:
		fmt.Println("not sent:", refusal.Problem.Error)
	default:
		fmt.Println("still checking") // It stays saved. Never confirm it again.
	}
	// Output: sent: pending
}

func ExampleClient_Unsettled() {
	ctx := context.Background()
	sendonce, stop := standIn(http.StatusAccepted, pending)
	defer stop()
	must(sendonce.Confirm(ctx, "alice", api.SendRequest{RecipientID: "r1", AmountMinor: 2500, Currency: "USD"}))

	// The app died there. At its next start:
	sends, err := sendonce.Unsettled(ctx)
	if err != nil {
		log.Print(err)
	}
	for _, send := range sends {
		if transfer, err := sendonce.Send(ctx, send); err == nil {
			fmt.Println(send.Request.AmountMinor, "is", transfer.Status)
		}
	}
	// Output: 2500 is pending
}

func ExampleClient_Abandon() {
	ctx := context.Background()
	sendonce, stop := standIn(http.StatusOK, `{"sent":false}`)
	defer stop()
	send := must(sendonce.Confirm(ctx, "alice", api.SendRequest{RecipientID: "r1", AmountMinor: 2500, Currency: "USD"}))

	switch transfer, err := sendonce.Abandon(ctx, send); {
	case err != nil:
		fmt.Println("still checking")
	case transfer != nil:
		fmt.Println("it had already gone:", transfer.ID)
	default:
		fmt.Println("not sent, and it never will be")
	}
	// Output: not sent, and it never will be
}
