// Package guard decides on writes of Promises for the admission webhook. A check that runs out of time is finished
// in the background, and its result is reported as an event on the Promise.
package guard
