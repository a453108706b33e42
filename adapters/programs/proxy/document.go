package proxy

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// charsetWindow is how far into a page a browser looks for its <meta charset>.
const charsetWindow = 1024

// wantsDocument tells a tab's own page from a frame, and from the fragments that htmx and Turbo fetch.
func wantsDocument(r *http.Request) bool {
	use := r.Header.Get("Sec-Fetch-Dest")
	// A navigation that a service worker passes on no longer says what it is for.
	passedOn := use == "empty" && r.Header.Get("Sec-Fetch-Mode") == "navigate"
	return (use == "document" || passedOn) && r.Method != http.MethodHead
}

// isPage reports whether a response is whole HTML that a browser would show, and not save or follow.
func isPage(response *http.Response) bool {
	status := response.StatusCode
	shown := status >= http.StatusBadRequest || status >= http.StatusOK && status < http.StatusNoContent
	return shown && mediaType(response.Header) == "text/html" && !isDownload(response.Header)
}

func mediaType(header http.Header) string {
	name, _, _ := mime.ParseMediaType(header.Get("Content-Type")) // a bad one is none
	return name
}

func isDownload(header http.Header) bool {
	disposition, _, _ := strings.Cut(header.Get("Content-Disposition"), ";")
	return strings.EqualFold(strings.TrimSpace(disposition), "attachment")
}

// addOverlay puts the script tag in a page, and lets the page's policies allow it. The rest of the body streams.
func (v visit) addOverlay(response *http.Response) error {
	header, path := response.Header, response.Request.URL.Opaque
	readable, err := decompress(response)
	if err != nil {
		return err
	}
	if !readable {
		v.Say("warning: %s gets no overlay, since the app compressed it with %s, though it was asked not to", path, header.Get("Content-Encoding"))
		return nil
	}
	if !isPage(response) && !showAsPage(response) {
		return nil
	}
	start, found, rest, err := readHead(response.Body)
	if err != nil {
		return err
	}
	if !found.begun || isUTF16(header, start) {
		v.Say("warning: %s gets no overlay, since it is in UTF-16, or has over 1 MiB before its head", path)
	} else {
		before := len(start)
		start = v.editHead(header, start, found)
		header.Del("Etag") // it names other bytes
		if response.ContentLength >= 0 {
			header.Set("Content-Length", strconv.FormatInt(response.ContentLength+int64(len(start)-before), 10))
		}
	}
	setBody(response, io.MultiReader(bytes.NewReader(start), rest))
	return nil
}

// editHead widens the policies in the header and in the start of a page, and returns that start with the script tag.
func (v visit) editHead(header http.Header, start []byte, found head) []byte {
	nonce := widenPolicies(header, v.host)
	var edited []byte
	copied, charsetEnd := 0, found.charsetEnd
	for _, tag := range found.policies {
		var widened []byte
		widened, nonce = widenMeta(tag, start[tag.start:tag.end], v.host, nonce)
		edited, copied = append(append(edited, start[copied:tag.start]...), widened...), tag.end
		if tag.end < found.charsetEnd {
			charsetEnd = len(edited) + found.charsetEnd - copied
		}
	}
	edited = append(edited, start[copied:]...)

	tag, at := []byte(v.scriptTag(nonce)), found.content
	if found.charsetEnd > 0 && found.charsetEnd <= charsetWindow && charsetEnd+len(tag) > charsetWindow {
		at = charsetEnd
		if charsetEnd > charsetWindow { // a widened policy has pushed it out already, so it is repeated in front
			return slices.Insert(edited, found.content, append(slices.Clone(start[found.charsetStart:found.charsetEnd]), tag...)...)
		}
	}
	return slices.Insert(edited, at, tag...)
}

// decompress undoes gzip. It reports false, and leaves the response as it is, if the body has any other encoding.
func decompress(response *http.Response) (readable bool, err error) {
	switch strings.ToLower(response.Header.Get("Content-Encoding")) {
	case "", "identity":
		return true, nil
	case "gzip", "x-gzip":
	default:
		return false, nil
	}
	zipped := bufio.NewReader(response.Body)
	setBody(response, zipped)
	if _, err := zipped.Peek(1); err != io.EOF { // an empty body may be called gzip too
		unzipped, err := gzip.NewReader(zipped)
		if err != nil {
			return false, err
		}
		setBody(response, unzipped)
	}
	response.Header.Del("Content-Encoding")
	forgetLength(response)
	return true, nil
}

// setBody has a response read from body. Closing it still closes the one that it had.
func setBody(response *http.Response, body io.Reader) {
	response.Body = struct {
		io.Reader
		io.Closer
	}{body, response.Body}
}

func forgetLength(response *http.Response) {
	response.ContentLength = -1
	response.Header.Del("Content-Length")
}

func isUTF16(header http.Header, start []byte) bool {
	marked := bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
	return marked || strings.Contains(strings.ToLower(header.Get("Content-Type")), "utf-16")
}
