package wiring

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// fromFile lets any variable come from a file, as secrets usually do.
func fromFile(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	for _, name := range flag.Envs {
		if path := os.Getenv(name + "_FILE"); path != "" {
			if os.Getenv(name) != "" {
				return nil, fmt.Errorf("set %s or %s_FILE, not both", name, name)
			}
			value, err := os.ReadFile(path)
			return strings.TrimSpace(string(value)), err
		}
	}
	return nil, nil
}

// strayVariables finds likely misspellings. They cannot stop start-up, because
// Kubernetes sets SENDONCE_PORT and its like for any service of that name.
func strayVariables(flags []*kong.Flag) []string {
	var stray []string
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		isSetting := func(f *kong.Flag) bool {
			return slices.Contains(f.Envs, name) || slices.Contains(f.Envs, strings.TrimSuffix(name, "_FILE"))
		}
		if strings.HasPrefix(name, "SENDONCE_") && !slices.ContainsFunc(flags, isSetting) {
			stray = append(stray, name)
		}
	}
	return stray
}
