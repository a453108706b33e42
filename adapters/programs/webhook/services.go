package webhook

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
)

// service is how one kind of sender proves the secret, and names its deliveries.
type service struct {
	// A sender gives either the secret itself, or an HMAC-SHA256 that is made with it.
	token     field
	signature func(*message) signature
	// id is what a redelivery repeats, event says what it is about, and challenge is a text to send back.
	// Each may be nil.
	id, event, challenge field
}

// signature is what a request's headers say of its body.
type signature struct {
	// digests has several while a secret is being replaced, and none if the request is not this service's.
	digests [][]byte
	// prefix is signed in front of the body.
	prefix string
	// time gives the Unix time that was signed, in seconds. It is nil if the service signs none.
	time field
	// encodedKey means that the key is the secret's base64, after "whsec_", and not the secret itself.
	encodedKey bool
}

// services are tried in order, and a request may fit several.
func services() []service {
	anyID := firstOf(inHeader("X-GitHub-Delivery"), inHeader("Webhook-Id"), inHeader("Idempotency-Key"))
	return []service{
		{token: bearerToken, id: anyID, event: inHeader("X-GitHub-Event")},
		{token: inHeader("X-Gitlab-Token"), id: gitLabID, event: gitLabEvent},
		{signature: overBody("X-Hub-Signature-256", "sha256="), id: anyID, event: inHeader("X-GitHub-Event")},
		{signature: standard("Webhook-"), id: inHeader("Webhook-Id"), event: firstOf(inBody("type"), inBody("object_kind"))},
		{signature: standard("Svix-"), id: inHeader("Svix-Id"), event: inBody("type")},
		{signature: overBody("Sentry-Hook-Signature", ""), event: inHeader("Sentry-Hook-Resource")}, // its Request-ID is new at each attempt
		{signature: linear, id: inHeader("Linear-Delivery"), event: inHeader("Linear-Event")},
		{signature: stripe, id: inBody("id"), event: inBody("type")},
		{signature: slack, id: inBody("event_id"), event: firstOf(inBody("event", "type"), inBody("type")), challenge: slackChallenge},
	}
}

func bearerToken(m *message) string {
	scheme, token, _ := strings.Cut(m.header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// gitLabID falls back on the event's id, for an older GitLab. Events that one hook set off share that, so the body counts too.
func gitLabID(m *message) string {
	key, event := m.header.Get("Idempotency-Key"), m.header.Get("X-Gitlab-Event-UUID")
	if key != "" || event == "" {
		return key
	}
	sum := sha256.Sum256(m.body)
	return fmt.Sprintf("%s.%x", event, sum[:4])
}

// gitLabEvent turns "Merge Request Hook" into "merge_request", as GitLab's bodies have it.
func gitLabEvent(m *message) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimSuffix(m.header.Get("X-Gitlab-Event"), " Hook"), " ", "_"))
}

// overBody reads a signature of the body alone.
func overBody(header, label string) func(*message) signature {
	return func(m *message) signature {
		return signature{digests: digestsAmong([]string{m.header.Get(header)}, label, hex.DecodeString)}
	}
}

// standard reads a signature of Standard Webhooks, whose headers Svix names in its own way.
func standard(family string) func(*message) signature {
	return func(m *message) signature {
		time := inHeader(family + "Timestamp")
		return signature{
			digests:    digestsAmong(strings.Fields(m.header.Get(family+"Signature")), "v1,", base64.StdEncoding.DecodeString),
			prefix:     m.header.Get(family+"Id") + "." + time(m) + ".",
			time:       time,
			encodedKey: true,
		}
	}
}

func linear(m *message) signature {
	signed := overBody("Linear-Signature", "")(m)
	signed.time = linearTime
	return signed
}

func linearTime(m *message) string {
	milliseconds := inBody("webhookTimestamp")(m)
	return milliseconds[:max(0, len(milliseconds)-3)]
}

func stripe(m *message) signature {
	parts := strings.Split(m.header.Get("Stripe-Signature"), ",")
	var time string
	for _, part := range parts {
		if value, found := strings.CutPrefix(strings.TrimSpace(part), "t="); found {
			time = value
		}
	}
	return signature{digests: digestsAmong(parts, "v1=", hex.DecodeString), prefix: time + ".", time: func(*message) string { return time }}
}

func slack(m *message) signature {
	signed := overBody("X-Slack-Signature", "v0=")(m)
	signed.time = inHeader("X-Slack-Request-Timestamp")
	signed.prefix = "v0:" + signed.time(m) + ":"
	return signed
}

func slackChallenge(m *message) string {
	if inBody("type")(m) != "url_verification" {
		return ""
	}
	return inBody("challenge")(m)
}

// borrowedTime returns the time in a body that is really what Linear, Stripe or Slack signed. All share
// the one secret, so a recorded delivery of theirs could else come back at any time, as GitHub's or Sentry's.
func borrowedTime(m *message) string {
	start := string(m.body[:min(len(m.body), 16)])
	var seconds int64
	for _, format := range []string{"%d.{", "v0:%d:"} {
		if _, err := fmt.Sscanf(start, format, &seconds); err == nil {
			return fmt.Sprint(seconds)
		}
	}
	return linearTime(m)
}

// digestsAmong decodes the values that have a label, and are of the right form.
func digestsAmong(values []string, label string, decode func(string) ([]byte, error)) (digests [][]byte) {
	for _, value := range values {
		encoded, labelled := strings.CutPrefix(strings.TrimSpace(value), label)
		digest, err := decode(encoded)
		if labelled && err == nil && len(digest) == sha256.Size {
			digests = append(digests, digest)
		}
	}
	return digests
}
