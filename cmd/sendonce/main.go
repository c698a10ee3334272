// Command sendonce is a money-transfer service in which a retry never moves money twice.
package main

import "github.com/sendonce/sendonce/cmd/wiring"

func main() { wiring.Main() }
