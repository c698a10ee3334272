package providertest

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

func (t *trial) webhookReader() (ports.WebhookReader, bool) {
	reader, ok := t.adapter.(ports.WebhookReader)
	if ok != (t.Webhook != nil) {
		t.failf("the rig must have a Webhook if, and only if, the adapter is a ports.WebhookReader")
		return nil, false
	}
	return reader, ok
}

func goodWebhook(t *trial) {
	reader, ok := t.webhookReader()
	if !ok {
		return
	}
	eventID := func(p domain.Payout) string {
		notice, err := reader.ReadWebhook(context.Background(), t.Webhook(p.Reference.String()))
		fact, _ := notice.Fact.(domain.PayoutFact)
		if err != nil || fact.Reference != p.Reference.String() || len(notice.Payload) == 0 {
			t.failf("ReadWebhook gave %+v, %d bytes of payload and error %v; want a PayoutFact of %s with its payload",
				notice.Fact, len(notice.Payload), err, p.Reference)
		}
		t.judge("ReadWebhook", p, fact.Report, exists)
		return notice.ID
	}
	p := t.paidPayout()
	first, again, other := eventID(p), eventID(p), eventID(t.paidPayout())
	if first == "" || first != again {
		t.failf("two deliveries of one event have the ids %q and %q", first, again)
	}
	if first == other {
		t.failf("the events of two payouts share the id %q", first)
	}
}

func forgedWebhook(t *trial) {
	reader, ok := t.webhookReader()
	if !ok {
		return
	}
	good := t.Webhook(t.paidPayout().Reference.String())
	forgeries := map[string]ports.Webhook{
		"no credential":      {Body: good.Body},
		"a wrong credential": {Header: corrupt(good.Header), Query: corrupt(good.Query), Body: good.Body},
	}
	if !t.BodyUnsigned {
		forgeries["a changed body"] = ports.Webhook{Header: good.Header, Query: good.Query, Body: slices.Concat(good.Body, []byte(" "))}
	}
	for name, forgery := range forgeries {
		if _, err := reader.ReadWebhook(context.Background(), forgery); !errors.Is(err, ports.ErrForged) {
			t.failf("a webhook with %s gave error %v, want ports.ErrForged", name, err)
		}
	}
}

// corrupt changes the last character of every value, which keeps a signature well-formed but wrong.
func corrupt(values map[string][]string) map[string][]string {
	corrupted := make(map[string][]string, len(values))
	for name, list := range values {
		for _, value := range list {
			last := "0"
			if strings.HasSuffix(value, last) {
				last = "1"
			}
			corrupted[name] = append(corrupted[name], value[:max(len(value)-1, 0)]+last)
		}
	}
	return corrupted
}
