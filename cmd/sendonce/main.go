// Command sendonce is a money-transfer service in which a retry never moves money twice.
package main

import (
	_ "github.com/sendonce/sendonce/adapters/xlsx"
	"github.com/sendonce/sendonce/cmd/wiring"
)

func main() { wiring.Main() }
