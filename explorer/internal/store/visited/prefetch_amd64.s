#include "textflag.h"

TEXT ·prefetch(SB), NOSPLIT, $0-32
	MOVQ base+0(FP), AX
	MOVQ offsets+8(FP), SI
	MOVQ count+16(FP), CX
	MOVQ last+24(FP), DX
	ADDQ AX, DX

next:
	MOVQ       (SI), BX
	PREFETCHT0 (AX)(BX*1)
	PREFETCHT0 (DX)(BX*1)
	ADDQ       $8, SI
	DECQ       CX
	JNZ        next
	RET
