package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/inlay-k8s/inlay/test/programs"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: which PROGRAM")
	}
	path, err := programs.Find(context.Background(), os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(path)
}
