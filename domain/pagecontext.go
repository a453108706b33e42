package domain

import (
	"maps"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/internal/rawjson"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

// pageContext is what a page says about itself, as prompt meta. Whatever has
// the wrong shape is left out, and whatever is too long is cut.
type pageContext map[string]string

func pageContextOf(helloMeta []byte) pageContext {
	meta := rawjson.Value(helloMeta).Object()
	context := selectionOf(meta.Get("selection"))
	tab := meta.Get("tab").Object()
	context.set("page_url", tab.Get("url"))
	context.set("page_title", tab.Get("title"))
	context.set("source_root", meta.Get("source").Object().Get("root"))
	return context
}

func tabIDOf(helloMeta []byte) string {
	return rawjson.Value(helloMeta).Object().Get("tabId").Text()
}

// selectionOf reads {text?, sourceLoc?}.
func selectionOf(value rawjson.Value) pageContext {
	context, selection := pageContext{}, value.Object()
	context.set("selection", selection.Get("text"))
	context.set("selection_source", selection.Get("sourceLoc"))
	return context
}

func (c pageContext) set(key string, value rawjson.Value) {
	if text := value.Text(); text != "" {
		c[key] = units.Head(text, maxMetaValueBytes)
	}
}

// addTo returns meta with the context added, and changes neither. Where both have a key, meta
// wins. If the two together could pass the limit on keys, the whole context is left out.
func (c pageContext) addTo(meta map[string]string) map[string]string {
	if len(c) == 0 || len(meta)+len(c) > maxMetaKeys {
		return meta
	}
	merged := maps.Clone(c)
	// A selection is replaced whole, so that no text gets another's location.
	_, hasText := meta["selection"]
	_, hasLocation := meta["selection_source"]
	if hasText || hasLocation {
		delete(merged, "selection")
		delete(merged, "selection_source")
	}
	maps.Copy(merged, meta)
	return merged
}
