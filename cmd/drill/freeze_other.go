//go:build !unix

package main

import "os"

var freezeSignal, thawSignal os.Signal

func leadProcessGroup() {}
