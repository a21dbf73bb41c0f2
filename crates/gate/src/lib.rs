//! Polite HTTP for the tagcube crawler, with record and replay.
