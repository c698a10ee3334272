// Package ports declares what the use cases need from the outside world.
// Package fakes, beneath it, has a moq fake of each.
package ports
