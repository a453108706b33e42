package http

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// maxBodyBytes is that of a /ws message, and leaves room for the longest text to be escaped.
const maxBodyBytes = 100 << 20

// readPrompt fills request from the body, and streams any files into draft.
func (s *Server) readPrompt(r *http.Request, request *promptRequest, draft domain.Draft) error {
	mediaType, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	var read func(text []byte) error
	switch mediaType {
	case "multipart/form-data":
		return s.readMultipart(r, params["boundary"], request, draft)
	case "application/json":
		read = request.readJSON
	case "text/plain":
		read = request.readText
	case "application/x-www-form-urlencoded":
		read = request.readForm
	default:
		return withStatus(http.StatusUnsupportedMediaType, errors.New(
			"Content-Type must be application/json, text/plain, application/x-www-form-urlencoded or multipart/form-data"))
	}
	body, err := s.readText(r.Body, params["charset"], maxBodyBytes)
	if err != nil {
		return err
	}
	return read(body)
}

func (s *Server) readText(body io.Reader, charset string, limit int) ([]byte, error) {
	data, err := s.options.ReadAll(nil, body, limit)
	if err != nil {
		return nil, fmt.Errorf("reading the body: %w", err)
	}
	if len(data) > limit {
		return nil, fmt.Errorf("%w: this body may be %s", domain.ErrLimit, units.Bytes(int64(limit)))
	}
	text, err := domain.DecodeText(data, charset)
	if err != nil {
		return nil, fmt.Errorf("%w; send UTF-8, or name the charset in Content-Type", err)
	}
	return text, nil
}

func (p *promptRequest) readText(text []byte) error {
	p.Text = string(text)
	return nil
}

func (p *promptRequest) readJSON(data []byte) (err error) {
	var body struct {
		Text      string         `json:"text"`
		Meta      jsontext.Value `json:"meta"`
		Wait      bool           `json:"wait"`
		Reply     bool           `json:"reply"`
		Now       bool           `json:"now"`
		Schema    jsontext.Value `json:"schema"`
		TimeoutMs *float64       `json:"timeoutMs"`
	}
	if err := domain.DecodeJSON(data, &body); err != nil {
		return fmt.Errorf("bad body: %w", err)
	}
	p.Text, p.isJSON = body.Text, true
	p.wait = p.wait || body.Wait
	p.ExpectsReply = p.ExpectsReply || body.Reply
	p.Now = p.Now || body.Now
	if body.Schema != nil && body.Schema.Kind() != 'n' {
		p.Schema = body.Schema
	}
	if body.TimeoutMs != nil {
		p.timeout, err = waitOf(*body.TimeoutMs)
		if err != nil {
			return err
		}
	}
	if body.Meta == nil {
		return nil
	}
	return p.readMeta(body.Meta)
}

func (p *promptRequest) readMeta(data []byte) error {
	var values map[string]jsontext.Value
	if err := domain.DecodeJSON(data, &values); err != nil {
		return fmt.Errorf(`"meta" must be a JSON object: %w`, err)
	}
	p.Meta = make(map[string]string, len(values))
	for key, value := range values {
		switch value.Kind() {
		case '"':
			text, _ := jsontext.AppendUnquote(nil, value) // half a surrogate pair is replaced
			p.Meta[key] = string(text)
		case '0', 't', 'f':
			p.Meta[key] = string(value)
		default:
			return fmt.Errorf("meta key %.256q must have a string, a number or a boolean as its value", key)
		}
	}
	return nil
}

// readForm gives long errors, because curl -d sends this type by default and its user may not know that.
func (p *promptRequest) readForm(data []byte) error {
	fields, err := url.ParseQuery(string(data))
	if err != nil || len(fields["text"]) != 1 {
		return errors.New(`a form needs one URL-encoded field "text"; for JSON or plain text, set Content-Type to application/json or text/plain`)
	}
	for field := range strings.SplitSeq(string(data), "&") {
		// Such a field is the rest of a text that had an unescaped ampersand in it.
		if strings.Contains(field, " ") && !strings.Contains(field, "=") {
			return fmt.Errorf(`the form's text would be cut at the "&" before %.40q; send it with curl --data-urlencode, or as text/plain`, field)
		}
	}
	p.Text = fields.Get("text")
	return nil
}
