//! The answers that checks have given, misses too. They are kept apart from any list, so that a new rule, a resumed
//! check and a copy of the world all come down to one question: does a record settle this pair?

use super::BodyPair;
use crate::check::{CheckOptions, Finding};
use crate::math::Pose;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::shape::Shape;
use rustc_hash::FxHashMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Weak};

/// Checks of different sorts give different bits, so each has records of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Sort {
    #[default]
    Full,
    KindsOnly,
    /// Kinds only, from the last witnesses.
    WarmStart,
}

/// A shape at a pose. The reference keeps the shape's address from being reused, but not its memory.
#[derive(Clone)]
pub struct Placement(Weak<Shape>, [[u64; 4]; 3]);

impl Placement {
    pub fn new(shape: &Arc<Shape>, pose: &Pose) -> Self {
        Self(Arc::downgrade(shape), pose.rows().map(|row| row.map(f64::to_bits)))
    }
}

impl PartialEq for Placement {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0) && self.1 == other.1
    }
}

impl Eq for Placement {}

impl Hash for Placement {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0.as_ptr(), self.1).hash(state);
    }
}

#[derive(Clone, Copy)]
pub struct Record {
    /// The pair that was checked, and how. In the world's frame, this is its key.
    pub of: (BodyPair, Sort),
    /// When the two bodies got their shapes and poses, by a clock that all worlds share. Placements ignore them.
    pub revisions: [u64; 2],
    pub options: CheckOptions,
    pub finding: Option<Finding>,
}

/// A map's spare room would be mostly records, so they have a list of their own.
pub struct Table<K> {
    places: FxHashMap<K, usize>,
    records: Vec<Record>,
    /// Its length after it was last swept.
    swept: usize,
}

impl<K> Default for Table<K> {
    fn default() -> Self {
        Self { places: FxHashMap::default(), records: Vec::new(), swept: 0 }
    }
}

impl<K: Clone + Eq + Hash> Table<K> {
    pub fn get(&self, key: &K) -> Option<&Record> {
        self.places.get(key).map(|&at| &self.records[at])
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &Record)> {
        self.places.iter().map(|(key, &at)| (key, &self.records[at]))
    }

    pub fn insert(&mut self, key: K, record: Record) -> Result<()> {
        if let Some(&at) = self.places.get(&key) {
            self.records[at] = record;
            return Ok(());
        }
        memory::reserve(&mut self.places, 1)?;
        memory::reserve_sparingly(&mut self.records)?;
        self.places.insert(key, self.records.len());
        self.records.try_push(record)
    }

    /// Whether it has doubled since it was last swept.
    pub fn is_due(&self) -> bool {
        self.records.len() > 2 * self.swept + 1024
    }

    /// Drops what is not current.
    pub fn sweep(&mut self, is_current: impl Fn(&K, &Record) -> bool) -> Result<()> {
        let count = self.iter().filter(|(key, record)| is_current(key, record)).count();
        if count < self.records.len() {
            let (old, mut records) = (&self.records, memory::with_capacity(count)?);
            self.places.retain(|key, at| {
                let record = old[std::mem::replace(at, records.len())];
                is_current(key, &record).then(|| records.push(record)).is_some()
            });
            self.records = records;
        }
        self.swept = count;
        Ok(())
    }

    fn try_clone(&self) -> Result<Self> {
        Ok(Self {
            places: memory::cloned_map(&self.places)?,
            records: memory::collect(self.records.iter().copied())?,
            ..*self
        })
    }
}

impl Table<(BodyPair, Sort)> {
    /// [`Table::get`], which first tries the few records from `cursor` on. Pairs are mostly asked for in the order in
    /// which they were checked, and the map would miss the cache for each.
    pub fn get_near(&self, cursor: &mut usize, key: &(BodyPair, Sort)) -> Option<&Record> {
        let next = (*cursor..self.records.len()).take(4).find(|&at| self.records[at].of == *key);
        let at = next.or_else(|| self.places.get(key).copied())?;
        *cursor = at + 1;
        Some(&self.records[at])
    }
}

#[derive(Default)]
pub struct Records {
    /// Of pairs in the world's frame.
    pub of_bodies: Table<(BodyPair, Sort)>,
    /// Of pairs in the frame of a node. They hold for every instance of it, wherever that is.
    pub of_placements: Table<([Placement; 2], Sort)>,
}

/// A world shares its records with its copies until one of them changes them.
#[derive(Clone, Default)]
pub struct SharedRecords(Option<Arc<Records>>);

impl SharedRecords {
    pub fn get(&self) -> Option<&Records> {
        self.0.as_deref()
    }

    pub fn is_shared_with(&self, other: &Self) -> bool {
        self.0.as_ref().zip(other.0.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
    }

    pub fn get_mut(&mut self) -> Result<&mut Records> {
        if self.0.as_mut().is_none_or(|shared| Arc::get_mut(shared).is_none()) {
            let own = match self.get() {
                Some(shared) => Records {
                    of_bodies: shared.of_bodies.try_clone()?,
                    of_placements: shared.of_placements.try_clone()?,
                },
                None => Records::default(),
            };
            memory::check_room()?;
            self.0 = Some(Arc::new(own));
        }
        Ok(self.0.as_mut().and_then(Arc::get_mut).expect("no other world has them"))
    }
}
