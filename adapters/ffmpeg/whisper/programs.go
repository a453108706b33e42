package whisper

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
)

const (
	whisper = "whisper-cli"
	decoder = "ffmpeg"
)

// InstallAdvice says how to get ffmpeg or whisper-cli on this system.
func InstallAdvice(program string) string {
	switch {
	case program == decoder && runtime.GOOS == "darwin":
		return "run `brew install ffmpeg`"
	case program == decoder && runtime.GOOS == "windows":
		return "run `winget install ffmpeg`"
	case program == decoder:
		return "install your system's package, as with `sudo apt install ffmpeg`"
	case runtime.GOOS == "windows":
		return "unpack a release from https://github.com/ggml-org/whisper.cpp/releases, and add its folder to the PATH"
	}
	return "run `brew install whisper-cpp`, or build https://github.com/ggml-org/whisper.cpp; conda-forge's whisper.cpp works too, but slowly"
}

// findPrograms returns the path of whisper-cli, which may be where it was before. Its error names all that is missing.
func findPrograms(before string) (string, error) {
	path, err := exec.LookPath(whisper)
	if err != nil && before != "" {
		path, err = exec.LookPath(before)
	}
	var missing []error
	if err != nil {
		missing = append(missing, notInstalled(whisper))
	}
	if _, err := exec.LookPath(decoder); err != nil {
		missing = append(missing, notInstalled(decoder))
	}
	if missing != nil {
		return "", errors.Join(missing...)
	}
	return filepath.Abs(path)
}

func notInstalled(program string) error {
	return fmt.Errorf("%s is not on the PATH: %s", program, InstallAdvice(program))
}
