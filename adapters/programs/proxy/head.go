package proxy

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"
)

const (
	// maxHeadBytes is how much of a page is held while its head is read.
	maxHeadBytes = 1 << 20
	// headPause is how long an app may pause within a head before what it has sent is passed on.
	headPause = 250 * time.Millisecond

	utf8Mark = "\xef\xbb\xbf"
)

// head is what the start of a page says of its head. All positions are offsets in the page.
type head struct {
	// content is after <head>, or else at the first thing that makes a browser open the head by itself.
	content int
	// begun and ended are false while more of the page could move content, or add to the head.
	begun, ended bool
	// These surround the first <meta> that names the encoding, or are zero.
	charsetStart, charsetEnd int
	policies                 []metaTag
}

type metaTag struct {
	start, end int
	attributes []html.Attribute
}

func (m metaTag) index(name string) int {
	return slices.IndexFunc(m.attributes, func(a html.Attribute) bool { return a.Key == name })
}

func (m metaTag) value(name string) string {
	if at := m.index(name); at >= 0 {
		return m.attributes[at].Val
	}
	return ""
}

// readHead reads a page up to the end of its head, of which a browser shows nothing. It returns what it read, and the rest.
func readHead(body io.Reader) (start []byte, found head, rest io.Reader, err error) {
	for !found.ended && len(start) < maxHeadBytes {
		next := readPiece(body, max(4096, len(start)), found.begun)
		if found.begun && !next.arrivesWithin(headPause) {
			return start, found, io.MultiReader(next, body), nil
		}
		if next.err != nil && next.err != io.EOF {
			return nil, found, nil, next.err
		}
		start = append(start, next.data...)
		found = scanHead(start)
		if next.err == io.EOF {
			found.begun, found.ended = true, true
		}
	}
	return start, found, body, nil
}

// piece is one read of a body, and a reader of what that gave.
type piece struct {
	arrived chan struct{}
	data    []byte
	err     error
}

func readPiece(body io.Reader, size int, inBackground bool) *piece {
	p := &piece{arrived: make(chan struct{}), data: make([]byte, size)}
	read := func() {
		defer close(p.arrived)
		n, err := body.Read(p.data)
		p.data, p.err = p.data[:n], err
	}
	if inBackground {
		go read()
	} else {
		read()
	}
	return p
}

func (p *piece) arrivesWithin(wait time.Duration) bool {
	select {
	case <-p.arrived:
		return true
	case <-time.After(wait):
		return false
	}
}

func (p *piece) Read(into []byte) (int, error) {
	<-p.arrived
	n := copy(into, p.data)
	p.data = p.data[n:]
	switch {
	case len(p.data) > 0:
		return n, nil
	case p.err != nil:
		return n, p.err
	}
	return n, io.EOF
}

func scanHead(start []byte) (h head) {
	if strings.HasPrefix(utf8Mark, string(start[:min(len(start), len(utf8Mark))])) {
		h.content = min(len(start), len(utf8Mark))
	}
	tokens := html.NewTokenizer(bytes.NewReader(start[h.content:]))
	open := "" // the element of the head whose content is being passed over
	for at := h.content; ; {
		kind := tokens.Next()
		end := at + len(tokens.Raw())
		name, _ := tokens.TagName()
		switch {
		case kind == html.ErrorToken:
			return h
		case open != "":
			if kind == html.EndTagToken && string(name) == open {
				open = ""
			}
		case kind == html.CommentToken, kind == html.DoctypeToken:
		case kind == html.TextToken:
			if text := bytes.TrimLeft(start[at:end], " \t\n\f\r"); len(text) > 0 {
				// At the very end, "<" may be the start of a tag.
				if end < len(start) || string(text) != "<" && string(text) != "</" {
					h.begin(end - len(text))
					h.ended = true
				}
				return h
			}
		case kind == html.EndTagToken:
			h.begin(at)
			h.ended = true // a browser still moves a <meta> into the head until the body begins, so the scan goes on
		default:
			switch string(name) {
			case "html":
			case "head":
				h.begin(end)
			case "meta":
				h.begin(at)
				h.addMeta(tokens, at, end)
			case "base", "link":
				h.begin(at)
			case "title", "script", "style", "noscript", "template":
				h.begin(at)
				open = string(name)
			default:
				h.begin(at)
				h.ended = true
				return h
			}
		}
		if at = end; !h.begun {
			h.content = at
		}
	}
}

func (h *head) begin(at int) {
	if !h.begun {
		h.content, h.begun = at, true
	}
}

func (h *head) addMeta(tokens *html.Tokenizer, start, end int) {
	tag := metaTag{start: start, end: end}
	for more := true; more; {
		var name, value []byte
		name, value, more = tokens.TagAttr()
		tag.attributes = append(tag.attributes, html.Attribute{Key: string(name), Val: string(value)})
	}
	switch header := strings.ToLower(tag.value("http-equiv")); {
	case header == "content-security-policy" && tag.index("content") >= 0:
		h.policies = append(h.policies, tag)
	case h.charsetEnd == 0 && (header == "content-type" || tag.index("charset") >= 0):
		h.charsetStart, h.charsetEnd = start, end
	}
}
