package console

import (
	"crypto/rand"
	"crypto/subtle"
)

type signInLink struct{ token, secret string }

// SignInLink returns a path that signs its visitor in with the key, until the process ends.
// It is for development, and is called before serving. The path holds a random token, never
// the key: no address takes a key, so none invites one into a log or signs in with a stranger's.
func (c *Console) SignInLink(secret string) string {
	c.link = signInLink{token: rand.Text(), secret: secret}
	return root + "/link/" + c.link.token
}

func (c *Console) followLink(v *visit) error {
	v.w.Header().Set("Referrer-Policy", "no-referrer")
	if subtle.ConstantTimeCompare([]byte(v.r.PathValue("token")), []byte(c.link.token)) == 0 {
		return v.redirect(root)
	}
	return c.admit(v, c.link.secret, root)
}
