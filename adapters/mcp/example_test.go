package mcp_test

import (
	"context"
	"fmt"
	"io"
	"log"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/mcp"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
)

// The server is the channel's sink, and the channel is the server's backend.
// A program that Claude Code starts passes os.Stdin and os.Stdout to Serve.
func ExampleNewServer() {
	ctx := context.Background()
	host := mcp.NewServer(mcp.Options{Version: "1.0.0"})
	channel, err := app.Start(ctx, app.Config{Sink: host})
	if err != nil {
		log.Fatal(err)
	}
	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	served := make(chan error)
	go func() { served <- host.Serve(ctx, channel, stdin, stdout) }()

	session, err := sdk.NewClient(&sdk.Implementation{Name: "example"}, nil).Connect(ctx, &sdk.IOTransport{Reader: fromServer, Writer: toServer}, nil)
	if err != nil {
		log.Fatal(err)
	}
	hello := session.InitializeResult()
	fmt.Println(hello.ServerInfo.Name, hello.Capabilities.Experimental)
	fmt.Println(session.Close(), <-served, channel.Close())
	// Output:
	// aiui map[claude/channel:map[]]
	// <nil> <nil> <nil>
}
