//! Packs the values that are kept side by side, without branching on them.

/// Copies to the start of `packed` each value of `size` bytes that `keeps` marks, and gives their number. `packed` must
/// have room for all the values, since what lies after those kept is overwritten too.
pub fn compress(values: &[u8], keeps: &[bool], size: usize, packed: &mut [u8]) -> usize {
    let (values, packed) = (&values[..keeps.len() * size], &mut packed[..keeps.len() * size]);
    #[cfg(target_arch = "x86_64")]
    let (done, count) = x86::compress(values, keeps, size, packed);
    #[cfg(not(target_arch = "x86_64"))]
    let (done, count) = (0, 0);
    let (values, keeps, packed) = (&values[done * size..], &keeps[done..], &mut packed[count * size..]);
    count
        + match size {
            1 => one_by_one(values, keeps, 1, packed),
            2 => one_by_one(values, keeps, 2, packed),
            4 => one_by_one(values, keeps, 4, packed),
            8 => one_by_one(values, keeps, 8, packed),
            12 => one_by_one(values, keeps, 12, packed),
            16 => one_by_one(values, keeps, 16, packed),
            _ => one_by_one(values, keeps, size, packed),
        }
}

#[inline(always)]
fn one_by_one(values: &[u8], keeps: &[bool], size: usize, packed: &mut [u8]) -> usize {
    keeps.iter().enumerate().fold(0, |count, (position, &is_kept)| {
        packed[count * size..][..size].copy_from_slice(&values[position * size..][..size]);
        count + usize::from(is_kept)
    })
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use granum_runtime::cpu::InstructionSet;

    /// Packs whole vectors of values of 1, 2, 4 or 8 bytes, and gives how many values it took and how many it kept.
    pub fn compress(values: &[u8], keeps: &[bool], size: usize, packed: &mut [u8]) -> (usize, usize) {
        // SAFETY: the processor has the features of each arm.
        unsafe {
            match (InstructionSet::detect(), size) {
                (InstructionSet::Avx512, 4) => avx512::<16>(values, keeps, packed),
                (InstructionSet::Avx512, 8) => avx512::<8>(values, keeps, packed),
                (InstructionSet::Avx2, 4) => avx2::<8>(values, keeps, packed),
                (InstructionSet::Avx2, 8) => avx2::<4>(values, keeps, packed),
                (InstructionSet::Avx2 | InstructionSet::Avx512, 1) => narrow::<8>(values, keeps, packed),
                (InstructionSet::Avx2 | InstructionSet::Avx512, 2) => narrow::<4>(values, keeps, packed),
                _ => (0, 0),
            }
        }
    }

    /// Has `pack` move the marked values of each vector to its start, given the marks as bits.
    #[inline(always)]
    fn by_vectors<const LANES: usize, const BYTES: usize>(
        values: &[u8],
        keeps: &[bool],
        packed: &mut [u8],
        pack: impl Fn([u8; BYTES], u32) -> [u8; BYTES],
    ) -> (usize, usize) {
        let (vectors, mut count) = (values.as_chunks::<BYTES>().0, 0);
        for (vector, keeps) in vectors.iter().zip(keeps.as_chunks::<LANES>().0) {
            let mut marks = [false; 16];
            marks[..LANES].copy_from_slice(keeps);
            // SAFETY: every x86-64 processor has SSE2, and any 16 bytes are a vector.
            let bits = unsafe { _mm_movemask_epi8(_mm_slli_epi64::<7>(_mm_loadu_si128(marks.as_ptr().cast()))) } as u32;
            packed[count * (BYTES / LANES)..][..BYTES].copy_from_slice(&pack(*vector, bits));
            count += bits.count_ones() as usize;
        }
        (vectors.len() * LANES, count)
    }

    #[target_feature(enable = "avx512f,popcnt")]
    fn avx512<const LANES: usize>(values: &[u8], keeps: &[bool], packed: &mut [u8]) -> (usize, usize) {
        by_vectors::<LANES, 64>(values, keeps, packed, |bytes, bits| {
            // SAFETY: any bytes are a vector, and any vector is bytes.
            unsafe {
                transmute::<__m512i, [u8; 64]>(match LANES {
                    16 => _mm512_maskz_compress_epi32(bits as u16, transmute::<[u8; 64], __m512i>(bytes)),
                    _ => _mm512_maskz_compress_epi64(bits as u8, transmute::<[u8; 64], __m512i>(bytes)),
                })
            }
        })
    }

    /// For each set of marks on `lanes` values that fill eight words or bytes, a byte for each that says where it is from.
    const fn permutations(lanes: usize) -> [u64; 256] {
        let (mut table, mut bits) = ([0; 256], 0);
        while bits < 256 {
            let mut word = 8;
            while word > 0 {
                word -= 1;
                if bits >> (word * lanes / 8) & 1 == 1 {
                    table[bits] = table[bits] << 8 | word as u64;
                }
            }
            bits += 1;
        }
        table
    }

    #[target_feature(enable = "avx2,popcnt")]
    fn avx2<const LANES: usize>(values: &[u8], keeps: &[bool], packed: &mut [u8]) -> (usize, usize) {
        let table = &const { permutations(LANES) };
        by_vectors::<LANES, 32>(values, keeps, packed, |bytes, bits| {
            let sources = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(table[bits as usize % 256] as i64));
            // SAFETY: any bytes are a vector, and any vector is bytes.
            unsafe { transmute(_mm256_permutevar8x32_epi32(transmute::<[u8; 32], __m256i>(bytes), sources)) }
        })
    }

    #[target_feature(enable = "ssse3,popcnt")]
    fn narrow<const LANES: usize>(values: &[u8], keeps: &[bool], packed: &mut [u8]) -> (usize, usize) {
        let table = &const { permutations(LANES) };
        by_vectors::<LANES, 8>(values, keeps, packed, |bytes, bits| {
            let (bytes, sources) = (i64::from_le_bytes(bytes), table[bits as usize % 256] as i64);
            _mm_cvtsi128_si64(_mm_shuffle_epi8(_mm_cvtsi64_si128(bytes), _mm_cvtsi64_si128(sources))).to_le_bytes()
        })
    }

    /// A processor with AVX-512 would otherwise never run this version.
    #[test]
    fn avx2_packs_every_set_of_marks() {
        if InstructionSet::detect() == InstructionSet::Base {
            return eprintln!("not testing AVX2, which this processor lacks");
        }
        let keeps: Vec<_> = (0..2048).map(|position| (position / 8) >> (position % 8) & 1 == 1).collect();
        for size in [4, 8] {
            let values: Vec<_> = (0..keeps.len() * size).map(|byte| (byte % 251) as u8).collect();
            let mut packed = vec![0; values.len()];
            // SAFETY: the processor has AVX2.
            let (done, count) =
                unsafe { (if size == 4 { avx2::<8> } else { avx2::<4> })(&values, &keeps, &mut packed) };
            let expected =
                values.chunks(size).zip(&keeps).filter(|(_, is_kept)| **is_kept).flat_map(|(value, _)| value);
            assert!(done == keeps.len() && packed[..count * size].iter().eq(expected));
        }
    }
}
