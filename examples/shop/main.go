// Command shop serves an example page from a port of its own, as a development
// server would. The page offers tools, shares its cart between tabs, and asks the model.
//
//	go run ./examples/shop -channel http://127.0.0.1:24817
package main

import (
	"embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/web"
)

//go:embed index.html shop.js
var page embed.FS

func main() {
	channel := flag.String("channel", "", "the channel's `URL`; aiui-claude-channel list shows its port")
	port := flag.Int("port", 5173, "the page's port, or 0 for any")
	flag.Parse()
	if *channel == "" {
		log.Fatal("name the channel with -channel http://127.0.0.1:PORT; aiui-claude-channel list shows its port")
	}
	http.Handle("GET /", http.FileServerFS(page))
	http.Handle("GET /client.js", web.Pages()["/client.js"])
	http.HandleFunc("GET /channel.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]string{"url": *channel}) // a reader who has left cannot be told
	})
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://localhost:%d/\n", listener.Addr().(*net.TCPAddr).Port)
	log.Fatal((&http.Server{ReadHeaderTimeout: 10 * time.Second}).Serve(listener))
}
