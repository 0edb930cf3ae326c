package AI::MXLoom::Idioms::Lists;

use v5.26;
use warnings;

use List::Util ();

use AI::MXLoom::Error;

sub enumerate {
    my @lists = @_;
    my @code  = ref $lists[0] eq 'CODE' ? shift @lists : ();
    ref $lists[0] or AI::MXLoom::Error->throw( type => 'enumerate takes array references' );
    return zip( @code, [ keys @{ $lists[0] } ], @lists );
}

sub zip {
    my @lists = @_;
    my $code  = ref $lists[0] eq 'CODE' && shift @lists;
    @lists = map { ref ? [ @{$_} ] : AI::MXLoom::Error->throw( type => 'zip takes array references' ) } @lists;
    my @rows;
    for my $index ( 0 .. ( List::Util::min( map { $#{$_} } @lists ) // -1 ) ) {
        push @rows, [ map { $_->[$index] } @lists ];
    }
    return @rows if !$code;
    $code->( @{$_} ) for @rows;
    return;
}

sub assert {
    my ( $condition, $message ) = @_;
    return $condition || AI::MXLoom::Error->throw( value => $message // 'an assertion failed' );
}

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Lists - the functions of L<AI::MXLoom::Base> that need no PDL

=cut
