# Builds, tests and installs libasfermi.

PREFIX ?= /usr/local
PROFILE ?= release
OUT = $(or $(CARGO_TARGET_DIR),../../target)/$(PROFILE:dev=debug)
COMPILE = $(CC) -std=c11 -Wall -Wextra -Werror -pthread -Iinclude tests/test.c

.PHONY: build test install

build:
	cargo build --locked --profile $(PROFILE)

test: build
	$(COMPILE) -L$(OUT) -lasfermi -o $(OUT)/test-shared
	LD_LIBRARY_PATH=$(OUT) $(OUT)/test-shared
	$(COMPILE) $(OUT)/libasfermi.a -lm -ldl -o $(OUT)/test-static
	$(OUT)/test-static

install: build
	install -Dm644 -t $(DESTDIR)$(PREFIX)/include include/libasfermi.h
	install -Dm644 -t $(DESTDIR)$(PREFIX)/lib $(OUT)/libasfermi.a $(OUT)/libasfermi.so
