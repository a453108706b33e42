// Package logfield builds the log fields that zap has no function for.
package logfield

import "go.uber.org/zap"

// Optional is a string field that is left out when it is empty.
func Optional(key, value string) zap.Field {
	if value == "" {
		return zap.Skip()
	}
	return zap.String(key, value)
}
