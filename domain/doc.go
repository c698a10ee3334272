// Package domain holds every business rule of Sendonce as pure code: no I/O, no
// clock and no randomness.
//
// A [Command] says what it [Needs], reads a [Snapshot] of that, and records its
// [Changes] on a [Draft]. [Once] wraps a command in the outcome table, so that
// a key decides once and is answered the same way ever after.
package domain
