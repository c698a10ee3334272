package http

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/sendonce/sendonce/app"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/access"
	"github.com/sendonce/sendonce/ports"
)

// call is one request. Gin reuses its context, so nothing that outlives the handler may hold this.
type call struct {
	app.Origin
	gin    *gin.Context
	ctx    context.Context
	caller access.Caller
	reader ports.Reader
	// held is the memory that the body takes, and reserved is the part that came out of the budget for large bodies.
	held, reserved int64
	bodyRead       bool

	requestID, from string
	began           time.Time
}

// serve wraps a route in what every request gets: an id, the access check, one way to fail, and a log line.
func (a *API) serve(r route) gin.HandlerFunc {
	return func(g *gin.Context) {
		id := g.GetHeader("X-Request-Id")
		if id == "" || domain.ValidateName("", id) != nil {
			id = strconv.FormatUint(rand.Uint64(), 36)
		}
		g.Writer.Header()["X-Request-Id"] = []string{id}

		g.Request.Pattern = r.path // It names the request's span.

		c := &call{gin: g, ctx: g.Request.Context(), reader: a.Reader, requestID: id, began: time.Now()}
		err := a.handle(r, c)
		if c.reserved > 0 {
			a.largeBodies.Release(c.reserved)
		}
		cutShort := err != nil && g.Writer.Written()
		if err != nil && !cutShort {
			c.fail(err)
		}

		c.from = a.clientAddress(g)
		if hungUp := c.ctx.Err() != nil; !hungUp && (cutShort || g.Writer.Status() >= http.StatusInternalServerError) {
			a.Log.Error("request", zap.Inline(c), zap.Error(err))
		} else {
			a.Log.Info("request", zap.Inline(c))
		}
		if cutShort {
			// A broken connection is the only way left to say that the body is not whole.
			panic(http.ErrAbortHandler)
		}
	}
}

// MarshalLogObject logs the route, never the URL: a webhook's URL can hold a secret.
func (c *call) MarshalLogObject(line zapcore.ObjectEncoder) error {
	line.AddString("id", c.requestID)
	line.AddString("method", c.gin.Request.Method)
	line.AddString("route", c.gin.FullPath())
	line.AddInt("status", c.gin.Writer.Status())
	line.AddInt64("micros", time.Since(c.began).Microseconds())
	line.AddString("actor", string(c.Actor))
	line.AddString("customer", string(c.Customer))
	line.AddString("from", c.from)
	return nil
}

func (a *API) clientAddress(g *gin.Context) string {
	if len(a.TrustedProxies) == 0 {
		return g.RemoteIP()
	}
	return g.ClientIP()
}

func (a *API) handle(r route, c *call) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if r.allowed.scopes != nil {
		if err := a.authorize(c, r.allowed); err != nil {
			return err
		}
		if r.method == http.MethodPost {
			if c.Key, err = idempotencyKey(c.gin.Request.Header); err != nil {
				return err
			}
		}
	}
	if r.method == http.MethodGet && r.allowed.scopes != nil {
		c.ctx = ports.Browsing(c.ctx, c.Customer)
	}
	return r.handle(c)
}

func idempotencyKey(header http.Header) (domain.Key, error) {
	values := header["Idempotency-Key"]
	if len(values) != 1 {
		return "", domain.ErrBadKey
	}
	return domain.ParseKey(values[0])
}

// name is the path's id, where callers choose those. One that could not exist reads as "", which none has.
func (c *call) name() string {
	name, err := url.PathUnescape(c.gin.Param("id"))
	if errors.Join(err, domain.ValidateName("id", name)) != nil {
		return ""
	}
	return name
}

// id is the path's UUID. A malformed one reads as zero, which nothing has.
func (c *call) id() domain.ID {
	if id, ok := domain.ParseID(c.name()); ok {
		return id
	}
	return domain.ID{}
}
