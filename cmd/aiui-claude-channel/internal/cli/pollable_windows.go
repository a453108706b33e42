package cli

import "os"

func pollable(file *os.File) *os.File { return file }
