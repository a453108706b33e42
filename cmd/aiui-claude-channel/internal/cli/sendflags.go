package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/programs/destination"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/mask"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/envfiles"
)

// sendFlags are the flags of every command that sends prompts.
type sendFlags struct {
	sessionFlags
	meta []string
}

func (f *sendFlags) addTo(command *cobra.Command) {
	f.sessionFlags.addTo(command, true)
	command.Flags().StringArrayVar(&f.meta, "meta", nil, "give the prompt an attribute, as `key=value`; repeatable")
}

// anySession is the destination of a person's prompt. It may ask which server,
// and with a warning takes the only one, unless that is another repository's.
func (f *sendFlags) anySession() (*destination.Destination, error) {
	to, err := f.destination()
	if err != nil {
		return nil, err
	}
	to.MayAsk = true
	to.Warn = say
	return to, nil
}

// projectSession is the destination of an unattended command. It never asks,
// and leaves the project only for a server that the user has named.
func (f *sendFlags) projectSession() (*destination.Destination, error) {
	to, err := f.destination()
	if err != nil {
		return nil, err
	}
	if f.tag == "" {
		to.OnlyCovering = true
	}
	return to, nil
}

func (f *sendFlags) destination() (*destination.Destination, error) {
	meta, err := parseMeta(f.meta)
	if err != nil {
		return nil, usageError{err}
	}
	to, err := f.sessionFlags.destination()
	if err != nil {
		return nil, err
	}
	to.Meta = meta
	return to, nil
}

func parseMeta(pairs []string) (map[string]string, error) {
	meta := map[string]string{}
	for _, pair := range pairs {
		key, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, fmt.Errorf("--meta %q must be key=value", pair)
		}
		_, repeated := meta[key]
		if repeated {
			return nil, fmt.Errorf("--meta has the key %q twice", key)
		}
		meta[key] = value
	}
	return meta, domain.Submission{Meta: meta}.Check()
}

// oneInstruction accepts a command's arguments if they are just its instruction.
func oneInstruction(_ *cobra.Command, args []string) error {
	switch {
	case len(args) > 1:
		return fmt.Errorf("the instruction must be one argument, and %q is a second; put it in quotes", args[1])
	case len(args) == 0 || strings.TrimSpace(args[0]) == "":
		return errors.New(`an instruction is needed, such as "Find the cause of this."`)
	case !utf8.ValidString(args[0]):
		return errors.New("the instruction is not valid UTF-8")
	}
	return nil
}

// patternFlag is a flag that takes a regular expression. Its pattern is nil until it is set.
type patternFlag struct{ pattern *regexp.Regexp }

func (f *patternFlag) Set(text string) error {
	pattern, err := regexp.Compile(text)
	f.pattern = pattern
	return err
}

func (f *patternFlag) String() string {
	if f.pattern == nil {
		return ""
	}
	return f.pattern.String()
}

func (f *patternFlag) Type() string { return "regexp" }

// maskFlag is the flag of the commands that send other programs' output.
type maskFlag struct{ off bool }

func (f *maskFlag) addTo(command *cobra.Command) {
	command.Flags().BoolVar(&f.off, "no-mask", false, "send what looks like a secret as it is")
}

// masker returns nil under --no-mask.
func (f *maskFlag) masker() *mask.Masker {
	if f.off {
		return nil
	}
	dir, _ := os.Getwd() // a folder that is gone has no .env files
	return new(envfiles.Reader).Masker(dir)
}

// applyTo masks the meta that a destination adds to each prompt, and returns the masker for the rest.
func (f *maskFlag) applyTo(to *destination.Destination) *mask.Masker {
	masker := f.masker()
	for key, value := range to.Meta {
		_, to.Meta[key], _ = strings.Cut(masker.Text(key+"="+value), "=") // the key may show the value to be a secret
	}
	return masker
}
