package cli

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/claudecode"
)

// passedFlags are the flags that claude and init pass on to the server.
type passedFlags struct {
	*pflag.FlagSet
	// relay is their own.
	relay *bool
}

func newPassedFlags() passedFlags {
	set := pflag.NewFlagSet(name, pflag.ContinueOnError)
	var unused serverFlags // the values are read back as words
	unused.addPassedTo(set)
	unused.addInboxTo(set)
	set.Lookup(claudecode.ProgramFlag).Value = new(programValue)
	return passedFlags{set, set.Bool("relay", true, "load the relay, which brings prompts in where channels are off")}
}

// programValue is a program that can be run. A path is made absolute, since a session may start in another folder.
type programValue string

func (p *programValue) String() string { return string(*p) }
func (*programValue) Type() string     { return "string" }

func (p *programValue) Set(program string) (err error) {
	if err := checkProgram(program); err != nil {
		return err
	}
	if folder, _ := filepath.Split(program); folder != "" {
		program, err = filepath.Abs(program)
	}
	*p = programValue(program)
	return err
}

// checkProgram passes an empty name, which stands for none.
func checkProgram(program string) error {
	if program == "" {
		return nil
	}
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("%w; name one program, with no arguments", err)
	}
	return nil
}

// take parses these flags out of another program's arguments, and returns the rest. It stops at "--".
func (f passedFlags) take(args []string) ([]string, error) {
	var ours, rest []string
	for len(args) > 0 && args[0] != "--" {
		option, isLong := strings.CutPrefix(args[0], "--")
		option, _, hasValue := strings.Cut(option, "=")
		flag := f.Lookup(option)
		length := 1
		if !isLong || flag == nil {
			rest = append(rest, args[0])
		} else {
			if !hasValue && flag.Value.Type() != "bool" {
				length = min(2, len(args))
			}
			ours = append(ours, args[:length]...)
		}
		args = args[length:]
	}
	return append(rest, args...), f.Parse(ours)
}

// words returns the server's flags that were given, each as one word.
func (f passedFlags) words() []string {
	var words []string
	f.VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed || flag.Name == "relay" {
			return
		}
		for _, value := range flagValues(flag) {
			if flag.Value.Type() == "bool" && value == "true" {
				words = append(words, "--"+flag.Name)
			} else {
				words = append(words, "--"+flag.Name+"="+value)
			}
		}
	})
	return words
}

// flagValues returns a flag's value, or all of them if it can be repeated.
func flagValues(flag *pflag.Flag) []string {
	list, repeatable := flag.Value.(pflag.SliceValue)
	if repeatable {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}
