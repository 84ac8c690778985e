/* Added to the linker's own script; see size.mk. */
SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT BEFORE .text;
