pub(super) struct MappedArgumentsMethods;

impl super::Methods for MappedArgumentsMethods {}
