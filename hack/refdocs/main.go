package main

//go:generate go run . ../..

import (
	"log"
	"os"
	"path/filepath"
)

const notice = "<!-- Written by make generate. Do not edit. -->\n\n"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: refdocs REPOSITORY")
	}
	root := os.Args[1]
	for name, write := range map[string]func(root string) (string, error){"commands.md": commands, "api.md": api} {
		page, err := write(root)
		if err == nil {
			err = os.WriteFile(filepath.Join(root, "docs", name), []byte(notice+page), 0o644)
		}
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}
