//! The host's access in place.

use granum::prelude::*;
use granum::{Backend, Complex, Error, Result};

use crate::harness::on_every_device;

async fn the_host_shares_the_cpus_views_and_no_others(device: &Device) -> Result<()> {
    let mut a = View::from_shape(device, "a", [2, 3], &[1u16, 2, 3, 4, 5, 6])?;
    if device.info().backend != Backend::Cpu {
        for error in [a.as_slice().unwrap_err(), a.get([0, 0]).unwrap_err(), a.set([0, 0], 9).unwrap_err()] {
            assert!(matches!(error, Error::NotOnHost { view } if view == "a"));
        }
        return Ok(());
    }
    a.slice_mut(1..)?.as_mut_slice()?.reverse();
    a.transpose_mut().set([1, 0], 19)?;
    assert_eq!(a.slice_mut(..1)?.into_transposed().get([1, 0])?, 19);
    a.set([0, 1], 20)?;
    device.parallel_for("double", [0..2, 0..3], kernel!(|at| a[at] *= 2))?;
    assert_eq!((a.as_slice()?, a.subview((.., 2))?.get(1)?), (&[2, 40, 6, 12, 10, 8][..], 8));
    assert_eq!(a.slice(1..)?.as_slice()?.as_ptr(), a.as_slice()?[3..].as_ptr());
    assert!(a.transpose().as_slice().unwrap_err().to_string().contains("not contiguous"));
    assert!(a.get([0, 3]).unwrap_err().to_string().contains("index [0, 3] is out of bounds"));
    assert_eq!(a.slice(2..)?.as_slice()?, []);

    let pairs = [[Complex::new(1.0f64, 2.0), Complex::new(3.0, 4.0)]];
    assert_eq!(View::from_slice(device, "pairs", &pairs)?.as_slice()?, pairs);
    Ok(())
}

on_every_device!(the_host_shares_the_cpus_views_and_no_others);
