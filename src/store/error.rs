use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("is read-only")]
    ReadOnly,
    #[error("is damaged or is not a pde database ({0})")]
    Corrupt(String),
    #[error("was written by a newer pde (format {found}; this one reads up to {known})")]
    Newer { found: i64, known: i64 },
    #[error("cannot be written: the disk is full")]
    Full,
    #[error("cannot be written: the disk is full or failing, or a quota or a limit on file size is reached")]
    WriteFailed,
    #[error("is locked by another program")]
    Busy,
    #[error("needs an upgrade, and an earlier pde or another program has it open")]
    HeldOpen,
    #[error("or its log was deleted or moved while in use")]
    Deleted,
    #[error("lost the run's files: the -runs folder was deleted")]
    RunFilesDeleted,
    #[error("cannot be used ({0})")]
    Unusable(String),
    /// Another process appended to the journal first.
    #[error("has newer events of this run")]
    WriteConflict,
    #[error("no longer has this workflow")]
    Gone,
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error::{
            FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType, QueryReturnedNoRows,
        };
        use rusqlite::ffi::{
            SQLITE_CONSTRAINT_FOREIGNKEY, SQLITE_IOERR_FSYNC, SQLITE_IOERR_SHMSIZE, SQLITE_IOERR_WRITE,
        };
        let detail = error.sqlite_error().map_or(0, |error| error.extended_code);
        match error.sqlite_error_code() {
            Some(ErrorCode::ReadOnly) => Self::ReadOnly,
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Corrupt(error.to_string()),
            Some(ErrorCode::DiskFull) => Self::Full,
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Busy,
            _ if [SQLITE_IOERR_WRITE, SQLITE_IOERR_FSYNC, SQLITE_IOERR_SHMSIZE].contains(&detail) => Self::WriteFailed,
            _ if detail == SQLITE_CONSTRAINT_FOREIGNKEY => Self::Gone,
            _ => match error {
                QueryReturnedNoRows => Self::Gone,
                FromSqlConversionFailure(..) | InvalidColumnType(..) | IntegralValueOutOfRange(..) => {
                    Self::Corrupt(error.to_string())
                }
                _ => Self::Unusable(error.to_string()),
            },
        }
    }
}

impl From<std::io::Error> for StoreError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::StorageFull => Self::Full,
            std::io::ErrorKind::ReadOnlyFilesystem => Self::ReadOnly,
            _ => Self::Unusable(error.to_string()),
        }
    }
}
