package proxy

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// scriptTag returns the overlay's tag, in ASCII, so that it means the same in any page's encoding.
func (p *Proxy) scriptTag(nonce string) string {
	var tag strings.Builder
	tag.WriteString(`<script src="` + ownPath + `overlay.js" data-discovery="` + sessionPath + `"`)
	for _, attribute := range [][2]string{
		{"data-root", filepath.ToSlash(p.Destination.Dir)}, {"data-key", p.Key}, {"data-side", p.Side}, {"nonce", nonce},
	} {
		if attribute[1] != "" {
			fmt.Fprintf(&tag, ` %s="%s"`, attribute[0], escape(attribute[1]))
		}
	}
	return tag.String() + "></script>"
}

func escape(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if r < ' ' || r > '~' || strings.ContainsRune(`"&<>`, r) {
			fmt.Fprintf(&escaped, "&#%d;", r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// CheckSettings refuses a key or a side that the overlay would, here where the user is looking.
func (p *Proxy) CheckSettings() error {
	if p.Side != "" && p.Side != "left" && p.Side != "right" {
		return fmt.Errorf("--side must be left or right, not %q", p.Side)
	}
	if p.Key == "" {
		return nil
	}
	modifiers := []string{"alt", "option", "ctrl", "control", "meta", "cmd", "shift"}
	names := strings.Split(strings.ToLower(p.Key), "+")
	for i, name := range names {
		name = strings.TrimSpace(name)
		if name == "" || slices.Contains(modifiers, name) == (i == len(names)-1) {
			return fmt.Errorf("--key %q is not a key: write any of Alt, Ctrl, Meta and Shift, and then a key, as in Ctrl+Shift+K", p.Key)
		}
	}
	return nil
}
