package proxy

import (
	"bytes"
	"compress/gzip"
	"io"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// maxPrologue is how much of a page is held while its head is looked for.
const maxPrologue = 1 << 20

const utf8Mark = "\xef\xbb\xbf"

// wantsDocument tells a tab's own page from a frame, and from the fragments that htmx and Turbo fetch.
func wantsDocument(r *http.Request) bool {
	use := r.Header.Get("Sec-Fetch-Dest")
	// A navigation that a service worker passes on no longer says what it is for.
	passedOn := use == "empty" && r.Header.Get("Sec-Fetch-Mode") == "navigate"
	return (use == "document" || passedOn) && r.Method != http.MethodHead
}

// isPage reports whether a response is whole HTML that a browser would show, and not save or follow.
func isPage(response *http.Response) bool {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	disposition, _, _ := strings.Cut(response.Header.Get("Content-Disposition"), ";")
	status := response.StatusCode
	shown := status >= http.StatusBadRequest || status >= http.StatusOK && status < http.StatusNoContent
	return mediaType == "text/html" && shown && !strings.EqualFold(strings.TrimSpace(disposition), "attachment")
}

// addOverlay puts the script tag in a page, and lets the page's policy allow it. The rest of the body streams.
func (p *Proxy) addOverlay(response *http.Response) error {
	header, path := response.Header, response.Request.URL.Path
	var body io.Reader = response.Body
	switch encoding := strings.ToLower(header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip":
		unzipped, err := gzip.NewReader(body)
		if err != nil {
			return err
		}
		body, response.ContentLength = unzipped, -1
		header.Del("Content-Encoding")
		header.Del("Content-Length")
	default:
		p.Say("warning: %s gets no overlay, since the app compressed it with %s, though it was asked not to", path, encoding)
		return nil
	}

	start, at, err := readToHead(body)
	if err != nil {
		return err
	}
	if at < 0 || isUTF16(header, start) {
		p.Say("warning: %s gets no overlay, since it is in UTF-16, or has over 1 MiB before its head", path)
	} else {
		tag := p.scriptTag(widenPolicies(header, response.Request.Host))
		start = slices.Insert(start, at, []byte(tag)...)
		header.Del("Etag") // it names other bytes
		if response.ContentLength >= 0 {
			header.Set("Content-Length", strconv.FormatInt(response.ContentLength+int64(len(tag)), 10))
		}
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), body), response.Body}
	return nil
}

func isUTF16(header http.Header, start []byte) bool {
	marked := bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
	return marked || strings.Contains(strings.ToLower(header.Get("Content-Type")), "utf-16")
}

// readToHead reads no further than it must to find where the head's content begins, which is -1 if it is too far.
// A browser shows nothing of what comes before that, so a page that streams is not held up.
func readToHead(body io.Reader) (start []byte, at int, err error) {
	for len(start) < maxPrologue {
		start = slices.Grow(start, 4096)
		n, err := body.Read(start[len(start):cap(start)])
		start = start[:len(start)+n]
		if err != nil && err != io.EOF {
			return nil, 0, err
		}
		at, certain := findHead(start)
		if certain || err == io.EOF {
			return start, at, nil
		}
	}
	return start, -1, nil
}

// findHead returns the offset after <head>, or else of the first thing that makes a browser open the head by itself.
// It is not certain if more of the page could change that.
func findHead(start []byte) (at int, certain bool) {
	if strings.HasPrefix(utf8Mark, string(start[:min(len(start), len(utf8Mark))])) {
		at = min(len(start), len(utf8Mark))
	}
	tokens := html.NewTokenizer(bytes.NewReader(start[at:]))
	for {
		kind := tokens.Next()
		raw := tokens.Raw()
		switch kind {
		case html.ErrorToken:
			return at, false
		case html.CommentToken, html.DoctypeToken:
		case html.TextToken:
			text := bytes.TrimLeft(raw, " \t\n\f\r")
			if len(text) > 0 {
				// At the very end, "<" may be the start of a tag.
				return at + len(raw) - len(text), string(text) != "<" || at+len(raw) < len(start)
			}
		default:
			// TagName lowers the case in the tokenizer's own copy.
			name, _ := tokens.TagName()
			if kind == html.EndTagToken || string(name) != "html" && string(name) != "head" {
				return at, true
			}
			if string(name) == "head" {
				return at + len(raw), true
			}
		}
		at += len(raw)
	}
}
