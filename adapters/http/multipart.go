package http

import (
	"bufio"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// bufferBytes saves system calls on both sides of mime/multipart, which works in pieces of 4 KiB.
const bufferBytes = 128 << 10

// cutShort is a reader that fails with the error of a truncated body.
type cutShort struct{}

func (cutShort) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

func (s *Server) readMultipart(r *http.Request, boundary string, request *promptRequest, draft domain.Draft) error {
	// Without it, mime/multipart would accept a body that stops in the middle of a part's header.
	body := io.MultiReader(r.Body, strings.NewReader("\r\n"), cutShort{})
	parts := multipart.NewReader(bufio.NewReaderSize(body, bufferBytes), boundary)
	for {
		part, err := parts.NextPart()
		if err == io.EOF {
			break
		}
		if err != nil {
			return fmt.Errorf("bad multipart body: %w", err)
		}
		if err := s.readPart(part, request, draft); err != nil {
			return err
		}
	}
	// Until the body is read to its end, net/http does not notice the sender leave.
	_, err := io.Copy(io.Discard, r.Body)
	return err
}

func (s *Server) readPart(part *multipart.Part, request *promptRequest, draft domain.Draft) error {
	contentType := part.Header.Get("Content-Type")
	_, params, _ := mime.ParseMediaType(contentType)
	var read func([]byte) error
	switch {
	case part.FileName() != "":
		file, err := draft.Attach(fileName(part), contentType)
		if err != nil {
			return err
		}
		return copyPart(file, part)
	case part.FormName() == "text" && !request.textInDraft:
		// The draft counts the text against the server's budget while later parts arrive.
		read = func(text []byte) error {
			request.textInDraft = len(text) > 0
			_, err := draft.Write(text)
			return err
		}
	case part.FormName() == "meta" && request.Meta == nil:
		// Meta is checked now, so that no more than its limit is held meanwhile.
		read = func(meta []byte) error {
			if err := request.readMeta(meta); err != nil {
				return err
			}
			return request.Check()
		}
	case part.FormName() == "schema" && request.Schema == nil:
		read = func(schema []byte) error {
			request.Schema = schema
			return request.Check()
		}
	default:
		// A form's empty file input is sent as an empty part. Anything else would be lost unnoticed.
		if n, _ := io.CopyN(io.Discard, part, 1); n > 0 {
			return fmt.Errorf(`the field %.100q is not a file, nor the one "text", "meta" or "schema"; with curl, attach a file as -F file=@path`, part.FormName())
		}
		return nil
	}
	text, err := s.readText(part, params["charset"], maxBodyBytes)
	if err != nil {
		return err
	}
	return read(text)
}

func copyPart(file io.Writer, part io.Reader) error {
	buffered := bufio.NewWriterSize(file, bufferBytes)
	if _, err := buffered.ReadFrom(part); err != nil {
		return fmt.Errorf("receiving a file: %w", err)
	}
	return buffered.Flush()
}

// fileName undoes the escapes of browsers and curl. The form "filename*" has none.
func fileName(part *multipart.Part) string {
	if strings.Contains(part.Header.Get("Content-Disposition"), "filename*=") {
		return part.FileName()
	}
	return strings.NewReplacer("%22", `"`, "%0D", "\r", "%0A", "\n").Replace(part.FileName())
}
