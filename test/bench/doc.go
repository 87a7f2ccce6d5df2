// Bench measures the real inlay serve from outside, beside other webhooks, and prints the figures as Markdown.
// It generates its inputs and checks every reply. It runs only on Linux. docs/performance.md describes the method.
package main
