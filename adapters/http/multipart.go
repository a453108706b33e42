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

// formNameEscapes undoes what browsers and curl do to a file's name.
var formNameEscapes = strings.NewReplacer("%22", `"`, "%0D", "\r", "%0A", "\n")

func (s *Server) readMultipart(r *http.Request, boundary string, request *promptRequest, draft domain.Draft) (err error) {
	parts := multipart.NewReader(bufio.NewReaderSize(r.Body, bufferBytes), boundary)
	for err == nil {
		var part *multipart.Part
		if part, err = parts.NextPart(); err == nil {
			if err := s.readPart(part, request, draft); err != nil {
				return err
			}
		}
	}
	// A body that was cut short ends in a wrapped EOF.
	if err != io.EOF {
		return fmt.Errorf("bad multipart body: %w", err)
	}
	// Until the body is read to its end, net/http does not notice the sender leave.
	_, err = io.Copy(io.Discard, r.Body)
	return err
}

func (s *Server) readPart(part *multipart.Part, request *promptRequest, draft domain.Draft) error {
	contentType := part.Header.Get("Content-Type")
	_, params, _ := mime.ParseMediaType(contentType)
	var read func([]byte) error
	switch {
	case part.FileName() != "":
		file, err := draft.Attach(formNameEscapes.Replace(part.FileName()), contentType)
		if err != nil {
			return err
		}
		return copyPart(file, part)
	case part.FormName() == "text" && request.Text == "":
		read = request.readText
	case part.FormName() == "meta" && request.Meta == nil:
		read = request.readMeta
	default:
		// A form's empty file input is sent as an empty part. Anything else would be lost unnoticed.
		if n, _ := io.CopyN(io.Discard, part, 1); n > 0 {
			return fmt.Errorf(`the field %.100q is not a file, nor the one "text" or "meta"; with curl, attach a file as -F file=@path`, part.FormName())
		}
		return nil
	}
	text, err := s.readText(part, params["charset"], maxBodyMiB)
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
