package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf16"

	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/mcptool"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/route"
)

// An Extension says what a program adds to a server. It is called once, before
// the server starts, so it may keep the server for later but not use it yet.
type Extension func(*Server) Additions

// Additions is what an [Extension] adds. A route or a tool replaces a built-in
// one of the same name, so that no later release can take a name away.
type Additions struct {
	Routes []Route
	Tools  []Tool
	// Instructions is a line for the model. All extensions together may add 300 characters.
	Instructions string
	// Observer gets every prompt event, in order, on a goroutine of its own. It may
	// call the server. If it falls 10,000 events behind, later ones are dropped and the log says so.
	Observer func(domain.PromptEvent)
}

// Route is an HTTP route behind the server's guard.
type Route struct {
	// Method is GET if empty.
	Method string
	// Path may have parameters, as in /builds/{id}, which [http.Request.PathValue] returns.
	Path    string
	Handler http.Handler
	// ConsoleOnly keeps out every page but the server's own console. Programs still get in.
	ConsoleOnly bool
}

// AsExtension marks an fx constructor that returns an [Extension], for fx.Provide.
func AsExtension(constructor any) any {
	return fx.Annotate(constructor, fx.ResultTags(`group:"aiui.extensions"`))
}

// additions is what all extensions have added, checked.
type additions struct {
	routes       []route.Route
	tools        []mcptool.Tool
	instructions []string
}

type extensionParts struct {
	fx.In
	Core       core
	Life       *wiring.Lifetime
	Extensions []Extension `group:"aiui.extensions"`
}

func newAdditions(parts extensionParts) (*additions, error) {
	server, all := parts.Core.Server, &additions{}
	for _, extension := range slices.Concat(server.settings.Extensions, parts.Extensions) {
		added := extension(server)
		if err := errors.Join(all.addRoutes(added.Routes), all.addTools(added.Tools, server.settings.ToolNameLimit)); err != nil {
			return nil, err
		}
		if added.Instructions != "" {
			all.instructions = append(all.instructions, added.Instructions)
		}
		if added.Observer != nil {
			queue := newObserverQueue(added.Observer, server.settings.Logger)
			server.dispatcher.Observe(queue.add)
			parts.Life.Hook(nil, func(ctx context.Context) error {
				queue.drain(ctx)
				return nil
			})
		}
	}
	slices.Sort(all.instructions) // fx shuffles a group
	if length := len(utf16.Encode([]rune(all.instructionText()))); length > mcptool.MaxInstructionsLength {
		return nil, fmt.Errorf("extensions add %d characters of instructions, and the host leaves room for %d", length, mcptool.MaxInstructionsLength)
	}
	return all, nil
}

func (a *additions) instructionText() string { return strings.Join(a.instructions, "\n") }

func (a *additions) addRoutes(routes []Route) error {
	for _, given := range routes {
		added := route.Route{Method: strings.ToUpper(cmp.Or(given.Method, http.MethodGet)), Path: given.Path, Serve: route.Plain(given.Handler)}
		if given.ConsoleOnly {
			added.Access = route.ConsoleOnly
		}
		if given.Handler == nil {
			return fmt.Errorf("the route %s %s has no handler", added.Method, added.Path)
		}
		if slices.ContainsFunc(a.routes, func(r route.Route) bool { return r.Method == added.Method && r.Path == added.Path }) {
			return fmt.Errorf("the route %s %s is added twice", added.Method, added.Path)
		}
		a.routes = append(a.routes, added)
	}
	return nil
}

func (a *additions) addTools(tools []Tool, nameLimit int) error {
	for _, given := range tools {
		if err := given.check(nameLimit); err != nil {
			return fmt.Errorf("the tool %q %w", given.tool.Name, err)
		}
		if slices.ContainsFunc(a.tools, func(t mcptool.Tool) bool { return t.Name == given.tool.Name }) {
			return fmt.Errorf("the tool %q is added twice", given.tool.Name)
		}
		a.tools = append(a.tools, given.tool)
	}
	return nil
}
