package domain

import (
	"errors"
	"fmt"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
)

// parsePageMessage reads a message on /session or /tools and returns its type.
func parsePageMessage(data []byte, into rawjson.Object) (kind string, members rawjson.Object, err error) {
	members, err = rawjson.Parse(data, into)
	if err != nil {
		return "", nil, fmt.Errorf("malformed message: %w", err)
	}
	if err := checkVersion(members.Get("v")); err != nil {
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

// pageMessage begins a message to a page, with room for size more bytes.
func pageMessage(kind string, size int) rawjson.Builder {
	return rawjson.NewBuilder(framingBytes+size).Raw("v", []byte("1")).String("type", kind)
}

func errorMessage(err error) rawjson.Builder {
	return pageMessage("error", 128).String("error", err.Error())
}
