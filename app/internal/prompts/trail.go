package prompts

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

// keyField lets the logs command find a prompt by its idempotency key. Only a digest is stored, as in the history.
func (d *delivery) keyField() zap.Field {
	if d.key == "" {
		return zap.Skip()
	}
	sum := sha256.Sum256([]byte(d.key))
	return zap.String("key", hex.EncodeToString(sum[:8]))
}

// metaField has the names of a prompt's meta, less those that every prompt has. The values may be private.
func (d *delivery) metaField() zap.Field {
	var names []string
	for name := range d.parcel.Meta {
		if name != "kind" && name != "prompt_id" {
			names = append(names, name)
		}
	}
	if names == nil {
		return zap.Skip()
	}
	slices.Sort(names)
	return zap.Strings("meta", names)
}

// logGivingUp notes that a wait has ended while its prompt may still be answered.
func (d *Dispatcher) logGivingUp(id, cause string) {
	receipt, err := d.Lookup(id)
	if err != nil || receipt.Status == domain.StatusAnswered || receipt.Unanswered != "" || d.NoModel || d.isStopping() {
		return
	}
	d.Log.Info("sender gave up waiting", zap.String("prompt", id), zap.String("status", string(receipt.Status)), zap.String("cause", cause))
}
