// Package findings is a custom format, in a module of its own: a linter streams
// its findings, and the model gets them as one prompt.
package findings

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// Finding is the payload of one frame.
type Finding struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Format returns the format, for app.Config.Formats.
func Format() domain.Format {
	return domain.NewFormat(domain.JSONCodec[Finding], func(thread *domain.Thread) domain.Processor[*Finding] {
		count := 0
		return func(frame domain.Frame[*Finding]) error {
			if finding := frame.Payload; finding != nil {
				if finding.File == "" {
					return errors.New("a finding needs a file")
				}
				if _, err := fmt.Fprintf(thread, "%s:%d: %s\n", finding.File, finding.Line, finding.Message); err != nil {
					return err
				}
				count++
			}
			if !frame.Fin {
				return nil
			}
			defer thread.Close()
			if count == 0 {
				return nil
			}
			return thread.SendPrompt("Fix these findings.", map[string]string{"findings": strconv.Itoa(count)})
		}
	})
}
