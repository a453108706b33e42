// Package wire reads and begins the JSON messages that pages exchange with the server.
package wire

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
)

// Parse reads a message on /session or /tools and returns its type.
func Parse(data []byte, into rawjson.Object) (kind string, members rawjson.Object, err error) {
	members, err = rawjson.Parse(data, into)
	if err != nil {
		return "", nil, fmt.Errorf("malformed message: %w", err)
	}
	if err := CheckVersion(members.Get("v")); err != nil {
		return "", nil, err
	}
	if !members.Get("type").IsString() {
		return "", nil, errors.New(`malformed message: it needs a "type"`)
	}
	return members.Get("type").Text(), members, nil
}

// framingBytes is room for the keys and the sender's id in a relayed message. It is kept
// tight, since spare capacity stays allocated for as long as the message waits in a slow
// view's queue.
const framingBytes = 72

// Message begins a message to a page, with room for size more bytes.
func Message(kind string, size int) rawjson.Builder {
	return rawjson.NewBuilder(framingBytes+size).Raw("v", []byte("1")).String("type", kind)
}

// Error begins the message that tells a page of a refusal.
func Error(err error) rawjson.Builder {
	return Message("error", 128).String("error", err.Error())
}

// CheckVersion refuses the "v" of a message or an envelope, unless it is 1 or absent.
func CheckVersion(v rawjson.Value) error {
	if v.Absent() || string(v) == "1" {
		return nil
	}
	if number, err := strconv.ParseFloat(string(v), 64); err == nil && number == 1 {
		return nil
	}
	return fmt.Errorf("this server speaks protocol version 1, not %.20s", v)
}
