package AI::MXLoom::Manager;

use v5.26;
use warnings;

use AI::MXLoom::Internal::Call;

$AI::MXLoom::Internal::Decode::DECODER{context} = sub {
    my ( $type, $source ) = @_;
    return bless { given => $type->{parts}[0], source => $source }, __PACKAGE__;
};

sub with {
    my ( $self, $block ) = @_;
    AI::MXLoom::Internal::Types::is_code($block) or AI::MXLoom::Error->throw( type => 'with needs a code reference to run' );
    my $given = AI::MXLoom::Internal::Call::request( { key => 'host:enter' }, [ $self->{source} ] );
    my @given = $self->{given} ? AI::MXLoom::Internal::Decode::decode( $self->{given}, $given ) : ();
    my ( $wants_list, @results ) = (wantarray);
    local $@ = q{};
    my $succeeded = eval { @results = $wants_list ? $block->(@given) : scalar $block->(@given); 1 };
    my $error     = $@;
    my @failure   = $succeeded ? () : [ AI::MXLoom::Internal::Encode::STRING, ref $error || $error ];
    AI::MXLoom::Internal::Call::request( { key => 'host:leave' }, [ $self->{source}, @failure ] );
    die $error if !$succeeded;
    return $wants_list ? @results : $results[0];
}

1;

__END__

=head1 NAME

AI::MXLoom::Manager - something that the library sets up before a block of code, and ends after it

=head1 METHODS

=head2 with

    $manager->with( sub { my ($given) = @_; ... } )

Runs the code and returns what it returns. If the code dies, the library is told, and the same error comes out.

=cut
