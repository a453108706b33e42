package quick

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/internal/output"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

const (
	// maxTextBytes is the server's limit on a prompt's text.
	maxTextBytes = 32 << 20
	// maxStdinBytes holds that much text in UTF-16, with its byte-order mark.
	maxStdinBytes = 2*maxTextBytes + 2
	// largeBytes is the size of input from which its copies are worth freeing at once.
	largeBytes = 4 << 20
	// slowStdin is how long stdin may stay open before the user is told what the wait is for.
	slowStdin = 5 * time.Second
)

var errTooLong = fmt.Errorf("stdin is over the limit of %s for a prompt's text; send it as a file with --attach -", units.Bytes(maxTextBytes))

// text returns the prompt's text, which is empty only if there are files.
func (r *Request) text(ctx context.Context) (string, error) {
	text, err := r.readText(ctx)
	switch {
	case err != nil:
		return "", err
	case !utf8.ValidString(text):
		return "", errors.New("the prompt is not valid UTF-8")
	case strings.TrimSpace(text) != "":
		return text, nil
	case len(r.Attach) == 0:
		return "", errors.New("the prompt is empty; give it as an argument, with -m, or on stdin")
	}
	return "", nil
}

func (r *Request) readText(ctx context.Context) (string, error) {
	stdinAttached := slices.Contains(r.Attach, Stdin)
	hasPipedText := isPiped(os.Stdin) && !stdinAttached
	switch {
	case r.Message != nil && *r.Message == Stdin:
		return r.stdinAlone()
	case r.Message != nil:
		// Scripts call this inside `while read`, so stdin must stay unread.
		if hasPipedText {
			r.note("warning: -m leaves stdin unread. To send piped text too, drop the -m: cmd | aiui-claude-channel quick INSTRUCTION")
		}
		return *r.Message, nil
	case r.Instruction != "" && hasPipedText:
		return r.instructionWithStdin()
	case r.Instruction != "" || stdinAttached:
		return r.Instruction, nil
	case terminal.Is(os.Stdin):
		// The server is settled first, so that nobody types a prompt that has nowhere to go.
		_, err := r.Destination.Connect(ctx)
		if err != nil {
			return "", err
		}
		return terminal.Ask("Prompt: ")
	}
	return r.stdinAlone()
}

// stdinAlone returns stdin as it is, but for its secrets.
func (r *Request) stdinAlone() (string, error) {
	piped, err := r.readStdin()
	if err != nil {
		return "", err
	}
	// A colour code may stand between a secret and its name.
	if plain := output.DropColours(piped); len(plain) < len(piped) {
		if soleCopy(r.Masker.Text(plain)) == plain {
			return piped, nil
		}
		piped = plain
	}
	return r.masked(soleCopy(piped)), nil
}

func (r *Request) masked(text string) string {
	if len(text) > largeBytes {
		defer debug.SetGCPercent(debug.SetGCPercent(10)) // or the masker's small allocations could pile up to the size of both copies
	}
	masked := r.Masker.Text(text)
	if count := mask.Count(text, masked); count > 0 {
		r.Say("%s", output.Masked(count))
	}
	return soleCopy(masked)
}

func (r *Request) instructionWithStdin() (string, error) {
	piped, err := r.readStdin()
	if err != nil {
		return "", err
	}
	piped = r.masked(soleCopy(output.UnixLines(soleCopy(output.DropColours(piped)))))
	if strings.TrimSpace(piped) == "" {
		r.note("stdin had no text, so the instruction goes alone")
		return r.Instruction, nil
	}
	controls := output.ControlsIn(piped)
	if controls.Length() > maxTextBytes {
		return "", errTooLong
	}
	description := "This was piped in." + controls.Notes()
	return soleCopy(domain.AsData(r.Instruction, description, soleCopy(controls.Shown()))), nil
}

// soleCopy returns a text after freeing the copies that it was made from, if it is large. The collector would let them pile up.
func soleCopy[Text string | []byte](text Text) Text {
	if len(text) > largeBytes {
		debug.FreeOSMemory()
	}
	return text
}

// isPiped reports whether file is a pipe, a socket or a file, and so not a terminal or /dev/null.
func isPiped(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && (info.Mode().IsRegular() || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0)
}

func (r *Request) readStdin() (string, error) {
	if isPiped(os.Stdin) {
		hint := time.AfterFunc(slowStdin, func() { r.note("waiting for stdin to end; for a log that never does, use `aiui-claude-channel watch`") })
		defer hint.Stop()
	}
	data, err := io.ReadAll(io.LimitReader(os.Stdin, maxStdinBytes+1))
	if err != nil {
		return "", fmt.Errorf("reading stdin: %w", err)
	}
	if len(data) > maxStdinBytes {
		return "", errTooLong
	}
	_, invalid := domain.DecodeText(data, "")
	text := soleCopy(output.Decode(soleCopy(data)))
	if invalid != nil {
		if strings.ContainsRune(text, 0) {
			return "", errors.New("stdin is not text; send it as a file with --attach -")
		}
		if r.Quiet { // nothing would tell of the change
			return "", fmt.Errorf("stdin: %w", invalid)
		}
		r.Say("warning: stdin was not all UTF-8; what could not be read goes as U+FFFD")
	}
	return text, nil
}
