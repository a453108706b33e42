package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/discover"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/logs"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/terminal"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	// strangerOrigin is only ever a header's value, to see that the guard refuses it.
	strangerOrigin = "https://doctor.invalid"
	channelsAdvice = "restart with `aiui-claude-channel claude` and confirm the development channel. If you did, channels are off for " +
		"this account: they need a login, an organisation must allow them, and Bedrock, Vertex and Foundry have none. `mcp --inbox` works without them"
)

// history is what a live server's log says has happened.
type history struct {
	hooksOnCommandLine bool
	refusedOrigins     []string
	lastPrompt         string
}

func readHistory(ctx context.Context, server domain.ServerInfo) (h history) {
	runs, _ := likelyRuns(ctx)
	i := slices.IndexFunc(runs, func(run *logs.Run) bool { return isLogOf(run, server) })
	if i < 0 {
		return h
	}
	_ = runs[i].Reader().Drain(func(data []byte) error { // what was read still tells
		switch line := logs.ParseLine(data); {
		case line.Hooks:
			h.hooksOnCommandLine = true
		case line.Message == "prompt written":
			h.lastPrompt = line.Prompt
		case line.Code == http.StatusForbidden && line.Origin != "" && line.Origin != strangerOrigin:
			if len(h.refusedOrigins) < 10 && !slices.Contains(h.refusedOrigins, line.Origin) {
				h.refusedOrigins = append(h.refusedOrigins, line.Origin)
			}
		}
		return nil
	})
	return h
}

func (d *doctor) checkServer(ctx context.Context, server domain.ServerInfo, history history, hooks bool) {
	if dir, _ := workingDir(); d.tag == "" && !discover.Contains(server.CWD, dir) {
		d.note("server", "none for this folder; checking "+describe(server))
	} else {
		d.pass("server", describe(server))
	}
	d.checkGuard(ctx, server, history.refusedOrigins)
	if server.Kind == "debug" {
		d.fail("receipt", "this server only prints prompts, and has no model", startAdvice)
		return
	}
	channel := client.New(discover.URL(server))
	if d.send || terminal.Is(os.Stdin) && confirm("Send a test prompt? It costs one model turn. [y/N] ") {
		d.checkRoundTrip(ctx, channel)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, textTimeout)
	defer cancel()
	switch receipt, err := channel.Receipt(ctx, history.lastPrompt); {
	case err != nil, receipt.Status == domain.StatusWritten && !hooks:
		d.note("receipt", "not tested; `aiui-claude-channel doctor --send` tests it, for one model turn")
	case receipt.Status == domain.StatusSeen || receipt.Status == domain.StatusAnswered:
		d.pass("receipt", fmt.Sprintf("the last prompt, %s, was %s", receipt.ID, receipt.Status))
	default:
		d.fail("receipt", fmt.Sprintf("the last prompt, %s, was %s but never seen", receipt.ID, receipt.Status), "if Claude Code is idle, "+channelsAdvice)
	}
}

func confirm(question string) bool {
	answer, _ := terminal.Ask(question)
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

func (d *doctor) checkGuard(ctx context.Context, server domain.ServerInfo, origins []string) {
	if admits(ctx, server, strangerOrigin) {
		d.fail("guard", "this server lets any website in", "it is not this program; "+initAdvice)
		return
	}
	if page, err := url.Parse(d.origin); err == nil && page.Host != "" {
		origins = append(origins, page.Scheme+"://"+page.Host)
	} else if d.origin != "" {
		origins = append(origins, d.origin)
	}
	slices.Sort(origins)
	refused := slices.DeleteFunc(slices.Compact(origins), func(origin string) bool { return admits(ctx, server, origin) })
	for _, origin := range refused {
		d.fail("guard", fmt.Sprintf("the origin %q is refused", origin),
			"if that page is yours, restart with it in AIUI_ALLOW_ORIGIN, or add --allow-origin to the server's args")
	}
	if len(refused) == 0 {
		d.pass("guard", "other websites are kept out, and no page was refused")
	}
}

func admits(ctx context.Context, server domain.ServerInfo, origin string) bool {
	ctx, cancel := context.WithTimeout(ctx, textTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, discover.URL(server)+"/health", nil)
	if err != nil {
		return false
	}
	request.Header.Set("Origin", origin)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func (d *doctor) checkRoundTrip(ctx context.Context, channel *client.Client) {
	sending, cancel := context.WithTimeout(ctx, textTimeout)
	defer cancel()
	id, err := channel.Send(sending, client.Prompt{Text: `This is a test of the aiui channel. Reply with "ok", and do nothing else.`, ExpectsReply: true})
	if err != nil {
		d.fail("receipt", err.Error(), "reconnect aiui with /mcp in Claude Code, or restart it")
		return
	}
	began := time.Now()
	waiting, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	_, err = channel.Wait(waiting, id, nil)
	switch refusal, _ := errors.AsType[*client.Refusal](err); {
	case err == nil:
		d.pass("receipt", fmt.Sprintf("the test prompt was answered in %v", time.Since(began).Round(100*time.Millisecond)))
	case refusal != nil && refusal.Status == domain.StatusWritten:
		d.fail("receipt", fmt.Sprintf("the test prompt, %s, was written but never seen", id), channelsAdvice)
	case refusal != nil && refusal.Status == domain.StatusSeen:
		d.fail("receipt", fmt.Sprintf("the test prompt, %s, was seen but not answered", id), "look at Claude Code: it may be busy, or waiting for a permission")
	default:
		d.fail("receipt", err.Error(), "see `aiui-claude-channel logs --prompt "+id+"`")
	}
}
