//! A real card as the back end of `asfermi run`.

mod driver;

use std::ffi::CString;

use driver::{Card, Loaded, Region};

use crate::cli::{Outcome, files};
use crate::emulator::{self, Argument, Launch};
use crate::{Cubin, Diagnostic, Machine, Target};

#[derive(clap::Args)]
#[group(id = "card")]
#[command(next_help_heading = "GPU")]
pub(super) struct Args {
    /// Launch on the first GPU that CUDA_VISIBLE_DEVICES leaves, through NVIDIA's driver
    #[arg(long, conflicts_with = "emulator")]
    pub gpu: bool,
    /// After the launch that gives the results, time this many more
    #[arg(long, value_name = "N", requires = "gpu", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    repeat: Option<u32>,
}

pub(super) fn run(
    args: &Args,
    cubin: &Cubin<'_>,
    name: &str,
    launch: &Launch,
    arguments: &mut [Argument<'_>],
) -> Outcome {
    let kernel = cubin.kernel(name)?;
    emulator::check_arguments(kernel, cubin.machine(), arguments)?;
    if cubin.machine() == Machine::Bits32 {
        let error = Diagnostic::error("a 64-bit program cannot load a 32-bit cubin");
        return Err(error.with_help("assemble it with `!Machine 64`, or leave out `--gpu`").into());
    }
    let card = Card::open()?;
    check_card(&card, cubin.target())?;
    let loaded = card.load(cubin.bytes, &c_name(&kernel.name)?)?;
    card.allow_shared(&loaded, kernel.shared, launch.shared)?;

    let mut passed = Passed::default();
    arguments.iter_mut().try_for_each(|argument| passed.add(&card, &loaded, argument, None))?;
    // SAFETY: `check_arguments` has matched the values with the parameters.
    let once = || unsafe { card.launch(&loaded, launch, &passed.values) };
    once()?;
    passed.results.into_iter().try_for_each(|(region, bytes)| card.download(region, bytes))?;

    let Some(count) = args.repeat else { return Ok(()) };
    let mut times = (0..count).map(|_| once()).collect::<Result<Vec<_>, _>>()?;
    times.sort_by(f32::total_cmp);
    let (least, median, most) = (times[0], times[times.len() / 2], times[times.len() - 1]);
    files::print(format!(
        "{count} launches on {}: median {median:.4} ms, least {least:.4} ms, most {most:.4} ms\n",
        card.name
    ))
}

/// Code runs on its own generation from its minor version up, and code for an `a` target on that one chip.
fn check_card(card: &Card, target: Target) -> Result<(), Diagnostic> {
    let [major, minor] = card.capability;
    let (has, needs) = (i64::from(10 * major + minor), i64::from(target.capability()));
    if has == needs || (has / 10 == needs / 10 && has > needs && !target.is_specific()) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("this code is for {target}, but the card, {}, is sm_{has}", card.name)))
}

fn c_name(name: &str) -> Result<CString, Diagnostic> {
    CString::new(name).map_err(|_| Diagnostic::error("a name cannot hold a zero byte"))
}

/// The arguments, once they are on the card.
#[derive(Default)]
struct Passed<'a> {
    values: Vec<Vec<u8>>,
    results: Vec<(Region, &'a mut [u8])>,
}

impl<'a> Passed<'a> {
    /// `variable` is where the argument goes, if it is not a parameter.
    fn add(
        &mut self,
        card: &Card,
        kernel: &Loaded,
        argument: &'a mut Argument<'_>,
        variable: Option<&str>,
    ) -> Result<(), Diagnostic> {
        let mut place = |bytes: &[u8]| {
            let region = match variable {
                Some(name) => card.variable(kernel, &c_name(name)?)?,
                None => card.allocate(bytes.len())?,
            };
            if bytes.len() > region.size {
                return Err(Diagnostic::error(format!(
                    "`{}` holds only {} bytes",
                    variable.unwrap_or_default(),
                    region.size
                )));
            }
            self.values.extend(variable.is_none().then(|| region.address.to_le_bytes().into()));
            card.upload(region, bytes).map(|()| region)
        };
        match argument {
            Argument::Value(bytes) if variable.is_none() => self.values.push(bytes.clone()),
            Argument::Value(bytes) => drop(place(bytes)?),
            Argument::Input(bytes) => drop(place(bytes)?),
            Argument::Buffer(bytes) => self.results.push((place(bytes)?, bytes)),
            Argument::Named(name, contents) => self.add(card, kernel, contents, Some(name))?,
            Argument::Texture(_) => return Err(Diagnostic::error("only the emulator takes textures")),
        }
        Ok(())
    }
}
