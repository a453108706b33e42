package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/mask"
)

// maskFlag is the flag of the commands that send other programs' output unattended.
type maskFlag struct{ off bool }

func (f *maskFlag) addTo(command *cobra.Command) {
	command.Flags().BoolVar(&f.off, "no-mask", false, "send what looks like a secret as it is")
}

// applyTo masks the meta that a destination adds to each prompt, and returns the masker for the rest.
func (f *maskFlag) applyTo(to *destination.Destination) *mask.Masker {
	if f.off {
		return nil
	}
	masker := mask.New(os.Environ())
	for key, value := range to.Meta {
		_, to.Meta[key], _ = strings.Cut(masker.Text(key+"="+value), "=") // the key may show the value to be a secret
	}
	return masker
}
