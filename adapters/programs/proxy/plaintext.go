package proxy

import (
	"bufio"
	"bytes"
	"io"
	"mime"
	"net/http"
	"strings"
)

// textPage goes before a text. A browser drops the line break after <pre>, and so keeps one that the text begins with.
const textPage = `<!doctype html><html><head><meta name="color-scheme" content="light dark"></head><body><pre wrap>` + "\n"

// mayBeTextError reports whether a response is an error in plain text, or of no stated type.
func mayBeTextError(response *http.Response) bool {
	header := response.Header
	return response.StatusCode >= http.StatusBadRequest && (mediaType(header) == "text/plain" || header.Get("Content-Type") == "") && !isDownload(header)
}

// showAsPage turns an error in plain text into a page that shows the same text. It reports false if the body is no such text.
func showAsPage(response *http.Response) bool {
	header, text := response.Header, bufio.NewReader(response.Body)
	setBody(response, text)
	_, _ = text.Peek(1) // a failure comes again with the next read
	start, _ := text.Peek(text.Buffered())
	if isUTF16(header, start) || header.Get("Content-Type") == "" && !strings.HasPrefix(http.DetectContentType(start), "text/plain") {
		return false
	}
	_, parameters, _ := mime.ParseMediaType(header.Get("Content-Type")) // without one there are none
	if bytes.HasPrefix(start, []byte(utf8Mark)) {
		_, _ = text.Discard(len(utf8Mark)) // it is in the buffer
		parameters = map[string]string{"charset": "utf-8"}
	}
	header.Set("Content-Type", mime.FormatMediaType("text/html", parameters))
	forgetLength(response)
	setBody(response, io.MultiReader(strings.NewReader(textPage), &textEscaper{source: text}))
	return true
}

// textEscaper reads text as HTML. It changes only ASCII, so the text keeps its encoding.
type textEscaper struct {
	source  io.Reader
	escaped bytes.Buffer
	err     error
}

var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func (e *textEscaper) Read(into []byte) (int, error) {
	if e.escaped.Len() == 0 && e.err == nil {
		var n int
		n, e.err = e.source.Read(into)
		e.escaped.WriteString(markup.Replace(string(into[:n])))
	}
	if e.escaped.Len() == 0 {
		return 0, e.err
	}
	return e.escaped.Read(into)
}
