package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const testSecret = "whsec_dHdlbnR5LWZvdXIgYnl0ZXMgb2Yga2V5"

var signedAt = time.Unix(1772620267, 0)

func newMessage(body string, headers ...string) *message {
	m := &message{header: http.Header{}, body: []byte(body)}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		m.header.Set(name, value)
	}
	return m
}

func verify(m *message, secret string, now time.Time) (service, error) {
	return signerAmong(claimedSigners(m), m, secret, now)
}

// The signatures of Standard Webhooks, Svix and Stripe were made by their own npm packages, and those
// of Linear and Slack were accepted by theirs.
const (
	standardDigest = "v1,/CAId7Mg/Vd4oChm10QCAxrXkCM3VXIdiGWXnnKrDOs="
	stripeBody     = `{"id":"evt_1","type":"charge.failed"}`
	stripeDigest   = "d74c5d2189d5c335553ec7fd22a7914a12b3296fd729df0915df4a8523423c2b"
	linearBody     = `{"action":"create","webhookTimestamp":1772620267123}`
	linearDigest   = "b4b12b039dc566a03bda3f2303cfb05340e583489faa48ff6a12a4d534bf75b5"
	slackBody      = `{"type":"event_callback","event_id":"Ev1","event":{"type":"app_mention"}}`
	slackDigest    = "2521406b49df14a246965f53967f4878a80819fc38ee4d9b318b6387d503e797"
	sentryBody     = `{"action":"created"}`
	sentryDigest   = "3fd91aeac72f72dc61e645face0b5eef0e0f16bcb3ed7254313fbed334349da8"
)

func TestEachServicesSignature(t *testing.T) {
	const bounce = `{"type":"email.bounced"}`
	retired := "v1," + base64.StdEncoding.EncodeToString(make([]byte, sha256.Size))
	for name, each := range map[string]struct {
		message   *message
		id, event string
		timeless  bool
	}{
		"Standard Webhooks": {newMessage(bounce, "Webhook-Id: msg_1", "Webhook-Timestamp: 1772620267", "Webhook-Signature: "+retired+" v1a,AAAA "+standardDigest), "msg_1", "email.bounced", false},
		"Svix":              {newMessage(bounce, "Svix-Id: msg_1", "Svix-Timestamp: 1772620267", "Svix-Signature: "+standardDigest), "msg_1", "email.bounced", false},
		"Stripe":            {newMessage(stripeBody, "Stripe-Signature: t=1772620267,v1="+slackDigest+",v1="+stripeDigest+",v0=00", "Idempotency-Key: unsigned"), "evt_1", "charge.failed", false},
		"Linear":            {newMessage(linearBody, "Linear-Signature: "+linearDigest, "Linear-Delivery: d1", "Linear-Event: Issue"), "d1", "Issue", false},
		"Slack":             {newMessage(slackBody, "X-Slack-Signature: v0="+slackDigest, "X-Slack-Request-Timestamp: 1772620267"), "Ev1", "app_mention", false},
		"Sentry":            {newMessage(sentryBody, "Sentry-Hook-Signature: "+sentryDigest, "Request-ID: r1", "Sentry-Hook-Resource: issue"), "", "issue", true},
		"GitHub":            {newMessage(sentryBody, "X-Hub-Signature-256: sha256="+sentryDigest, "X-GitHub-Delivery: d1", "X-GitHub-Event: issues"), "d1", "issues", true},
	} {
		t.Run(name, func(t *testing.T) {
			m := each.message
			for _, gap := range []time.Duration{maxClockGap, -maxClockGap} {
				from, err := verify(m, testSecret, signedAt.Add(gap))
				check.OK(t, err)
				received := newDelivery(from, m)
				check.Same(t, [3]string{received.ID, received.Event, received.challenge}, [3]string{each.id, each.event})
				_, err = verify(m, testSecret, signedAt.Add(gap+gap/100))
				check.Same(t, errors.Is(err, errStale), !each.timeless)
			}
			_, err := verify(m, testSecret+"BBBB", signedAt)
			check.Mentions(t, err, errSignature.Error())
			m.body = append(m.body, ' ')
			_, err = verify(m, testSecret, signedAt)
			check.Mentions(t, err, errSignature.Error())
		})
	}
}

func TestAnOldDeliveryCannotPassAsOneWithNoTime(t *testing.T) {
	for _, m := range []*message{
		newMessage(linearBody, "Sentry-Hook-Signature: "+linearDigest),
		newMessage("1772620267."+stripeBody, "X-Hub-Signature-256: sha256="+stripeDigest),
		newMessage("v0:1772620267:"+slackBody, "Sentry-Hook-Signature: "+slackDigest),
		newMessage(sentryBody, "Linear-Signature: "+sentryDigest),
	} {
		_, err := verify(m, testSecret, signedAt.Add(time.Hour))
		check.Mentions(t, err, errStale.Error())
	}
}

func TestASecretThatIsNoKeySignsNothing(t *testing.T) {
	mac := hmac.New(sha256.New, nil)
	mac.Write([]byte("1.1772620267.{}"))
	m := newMessage("{}", "Svix-Id: 1", "Svix-Timestamp: 1772620267", "Svix-Signature: v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	for _, secret := range []string{"whsec_", "a-long-shared-secret", "AAAA!"} {
		_, err := verify(m, secret, signedAt)
		check.Mentions(t, err, errSignature.Error())
	}
}

func TestGitLabsDeliveries(t *testing.T) {
	receive := func(body string, headers ...string) delivery {
		m := newMessage(body, append(headers, "X-Gitlab-Token: "+testSecret, "X-Gitlab-Event: Merge Request Hook", "X-Gitlab-Event-UUID: e1")...)
		from, found := tokenHolder(m, testSecret)
		check.Same(t, found, true)
		return newDelivery(from, m)
	}
	current := receive("{}", "Idempotency-Key: k1")
	check.Same(t, [2]string{current.ID, current.Event}, [2]string{"k1", "merge_request"})
	check.Mentions(t, receive("{}").ID, "e1.")
	check.Same(t, receive("{}").ID, receive("{}").ID)
	check.Same(t, receive("{}").ID == receive(`{"set":"off"}`).ID, false)
}
