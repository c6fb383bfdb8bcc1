# A PS2 BIOS that is a whole game: it polls the pad once a frame, logs each poll, and moves a character by the D-pad.
# Both processors start at its first byte. It is never linked, so it uses only relative branches.

        .set    noreorder
        .text
        mfc0    $t0, $15                # the processor's revision tells the two apart
        nop
        .set    reorder                 # from here on the assembler fills the delay slots
        slti    $t0, $t0, 0x59
        beqz    $t0, main_processor

# The I/O processor keeps its count of polls at 0x1000, and the last 256 replies from 0x2001 on, 32 bytes apart. That
# odd address puts the buttons, which are a reply's fourth and fifth bytes, at the start of a word.
        li      $s0, 0xBF801070         # interrupt status
        li      $s1, 0xBF808200         # the pad's serial port
        li      $s2, 0xA0000000
        move    $s3, $zero
await_frame:
        lw      $t0, 0($s0)
        andi    $t0, 1
        beqz    $t0, await_frame
        li      $t0, ~1
        sw      $t0, 0($s0)

        li      $t0, 0x3BC              # reset the port
        sw      $t0, 0x68($s1)
        li      $t0, 0x541540           # one transfer of 21 bytes each way
        sw      $t0, 0($s1)
        sw      $zero, 4($s1)
        .irp    byte, 0x01, 0x42
        li      $t0, \byte
        sb      $t0, 0x60($s1)
        .endr
        .rept   19
        sb      $zero, 0x60($s1)
        .endr
        li      $t0, 0x3B1              # start it
        sw      $t0, 0x68($s1)

        andi    $t1, $s3, 0xFF
        sll     $t1, 5
        addu    $t1, $s2
        addiu   $t2, $t1, 21
read_reply:
        lbu     $t0, 0x64($s1)
        sb      $t0, 0x2001($t1)
        addiu   $t1, 1
        bne     $t1, $t2, read_reply
        addiu   $s3, 1
        sw      $s3, 0x1000($s2)
        b       await_frame

# The main processor has the memory that PINE reads. At 0x100000 are the count of polls, x and y, as a word each, and
# then the last poll: two bytes of buttons and four of sticks. Every poll is kept from 0x200000 on, 8 bytes apart.
        .macro  move_if bit, place, step
        andi    $t0, $t2, \bit
        beqz    $t0, 1f
        lw      $t0, \place($s2)
        addiu   $t0, \step
        sw      $t0, \place($s2)
1:
        .endm

main_processor:
        li      $s0, 0xB000F000         # interrupt status
        li      $s1, 0xBC000000         # the other processor's memory
        li      $s2, 0x80100000
        li      $s3, 0x80200000
await_picture:
        lw      $t0, 0($s0)
        andi    $t0, 8
        beqz    $t0, await_picture
        sw      $t0, 0($s0)
next_poll:
        lw      $s4, 0($s2)
        lw      $t0, 0x1000($s1)
        beq     $s4, $t0, await_picture

        andi    $t1, $s4, 0xFF
        sll     $t1, 5
        addu    $t1, $s1
        lw      $t2, 0x2004($t1)
        lw      $t3, 0x2008($t1)
        xori    $t2, 0xFFFF             # on the wire, a bit is low while its button is down
        sw      $t2, 12($s2)
        sw      $t3, 16($s2)
        sll     $t0, $s4, 3
        addu    $t0, $s3
        sw      $t2, 0($t0)
        sw      $t3, 4($t0)

        move_if 0x10, 8, 1
        move_if 0x20, 4, 1
        move_if 0x40, 8, -1
        move_if 0x80, 4, -1
        addiu   $s4, 1
        sw      $s4, 0($s2)
        b       next_poll

# PCSX2 takes a file for a BIOS if it has this directory. The files' contents follow one another from offset 0.
        .macro  entry name, size
1:      .ascii  "\name"
        .org    1b + 12
        .word   \size
        .endm

        .org    0x2000
        entry   RESET, 0x2000
        entry   ROMDIR, 80
        entry   EXTINFO, 64
        entry   ROMVER, 16
        .org    0x2000 + 80 + 16
        .asciz  "20060905-000000"       # without a serial, a state has no file name
        .org    0x2000 + 80 + 64
        .asciz  "0220AC20060905"
        .org    0x400000
